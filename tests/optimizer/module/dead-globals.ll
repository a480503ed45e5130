; RUN: -passes=globaldce | grep -o '^\(@[a-z_.]*\|de.* @[a-z_]*\)' | sed 's/.*@//' | sort | xargs
; CHECK: {{^}}alias foreign guard in_table llvm.used main partner pinned public table used{{$}}

; RUN: -passes=strip-dead-prototypes
; CHECK: define internal void @ping
; CHECK-NOT: declare void @unused

; RUN: -passes=elim-avail-extern
; CHECK: declare void @foreign()

; RUN: -passes=internalize -internalize-public-api-list=used
; CHECK: @guard = linkonce_odr global
; CHECK: @public = internal global
; CHECK: define linkonce_odr void @partner
; CHECK: define available_externally void @foreign
; CHECK: define i32 @main

; RUN: -passes=internalize,globaldce
; CHECK-NOT: @guard
; CHECK-NOT: @public

$group = comdat any
@guard = linkonce_odr global i8 0, comdat($group)
@table = internal constant [1 x ptr] [ptr @in_table]
@dead_table = internal constant [1 x ptr] [ptr @ping]
@pinned = internal global i8 0
@public = global i8 0
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"
@alias = linkonce_odr alias void (), ptr @partner

define linkonce_odr void @partner() comdat($group) {
  ret void
}

define linkonce_odr void @used() comdat($group) {
  ret void
}

define internal void @in_table() {
  ret void
}

define internal void @ping() {
  call void @pong()
  ret void
}

define internal void @pong() {
  call void @ping()
  ret void
}

define available_externally void @foreign() {
  ret void
}

declare void @unused()

define i32 @main() {
  call void @used()
  call void @foreign()
  %first = load i32, ptr @table
  ret i32 %first
}
