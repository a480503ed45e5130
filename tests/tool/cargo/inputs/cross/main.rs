//! Needs no standard library for the target, so that none has to be installed.
#![feature(lang_items, no_core)]
#![allow(internal_features)]
#![no_core]
#![no_main]

#[lang = "pointee_sized"]
trait PointeeSized {}
#[lang = "meta_sized"]
trait MetaSized: PointeeSized {}
#[lang = "sized"]
trait Sized: MetaSized {}
#[lang = "copy"]
trait Copy {}
impl Copy for i32 {}

#[link(name = "c")]
unsafe extern "C" {
    safe fn abs(number: i32) -> i32;
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    abs(42)
}
