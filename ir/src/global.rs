//! Global variables, functions, aliases and indirect functions.

use std::borrow::Cow;
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{SecondaryMap, entity_impl};

use crate::keyword::keywords;
use crate::{
    Align, Attachment, AttachmentKind, AttributeListId, AttributeSet, ConstantId, Intrinsic, NodeId, Position, Type,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// The new id of each global that a module has kept.
pub type GlobalNumbers = SecondaryMap<GlobalId, PackedOption<GlobalId>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComdatId(u32);
entity_impl!(ComdatId, "comdat");

/// A global. Its constants are in the module's pool.
#[derive(Clone, Debug)]
pub struct Global {
    name: Arc<[u8]>,
    intrinsic: Option<Intrinsic>,
    pub kind: GlobalKind,
    /// What is at the address: for a function, its function type.
    pub value_type: Type,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: DllStorage,
    /// Readers also set this where the linkage or visibility implies it.
    pub is_dso_local: bool,
    pub unnamed_addr: UnnamedAddr,
    pub thread_local: Option<TlsModel>,
    pub section: Option<Arc<[u8]>>,
    pub partition: Option<Arc<[u8]>>,
    pub comdat: Option<ComdatId>,
    pub align: Option<Align>,
    /// Those of a function definition are in its body instead: see [`Body::function_attachments`](crate::Body).
    pub attachments: Vec<Attachment>,
    pub position: Option<Position>,
}

impl Global {
    /// An external global with nothing else set. An empty name makes it unnamed.
    pub fn new(name: &[u8], value_type: Type, kind: GlobalKind) -> Global {
        Global {
            name: name.into(),
            intrinsic: Intrinsic::of_symbol(name),
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            is_dso_local: false,
            unnamed_addr: UnnamedAddr::No,
            thread_local: None,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            attachments: Vec::new(),
            position: None,
        }
    }

    /// Empty if the global is unnamed.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    pub(crate) fn set_name(&mut self, name: &[u8]) {
        (self.name, self.intrinsic) = (name.into(), Intrinsic::of_symbol(name));
    }

    /// Its initializer, aliasee, personality and their like.
    pub fn constants(&self) -> impl Iterator<Item = ConstantId> + use<> {
        let constants = match self.kind {
            GlobalKind::Variable(ref variable) => [variable.initializer, None, None],
            GlobalKind::Function(ref function) => [function.personality, function.prefix, function.prologue],
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                [Some(target), None, None]
            }
        };
        constants.into_iter().flatten()
    }

    pub(crate) fn shared_name(&self) -> Arc<[u8]> {
        self.name.clone()
    }

    /// The name for messages.
    pub fn display_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.name)
    }

    /// The type of the global's address.
    pub fn pointer_type(&self) -> Type {
        Type::pointer(self.address_space)
    }

    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.intrinsic.filter(|_| self.as_function().is_some())
    }

    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    pub fn as_variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Whether the module has no body or initializer for it.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => !function.has_body,
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// Whether the object file leaves it undefined: a declaration, or `available_externally`.
    pub fn is_declaration_for_linker(&self) -> bool {
        self.is_declaration() || self.linkage == Linkage::AvailableExternally
    }

    /// Whether the linkage or visibility rules out a definition in another shared object.
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local() || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    pub fn attachment(&self, kind: AttachmentKind) -> Option<NodeId> {
        self.attachments.iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Function),
    Alias { aliasee: ConstantId },
    IFunc { resolver: ConstantId },
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub initializer: Option<ConstantId>,
    pub is_constant: bool,
    pub is_externally_initialized: bool,
    pub code_model: Option<CodeModel>,
    pub sanitizers: Sanitizers,
    pub attributes: AttributeSet,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub convention: CallingConvention,
    pub attributes: AttributeListId,
    pub personality: Option<ConstantId>,
    pub prefix: Option<ConstantId>,
    pub prologue: Option<ConstantId>,
    pub gc: Option<Arc<[u8]>>,
    /// Whether [`Module::load_body`](crate::Module::load_body) has a body for it.
    pub has_body: bool,
}

#[derive(Clone, Debug)]
pub struct Comdat {
    pub name: Box<[u8]>,
    pub selection: ComdatSelection,
}

keywords! {
    pub enum ComdatSelection {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

keywords! {
    pub enum Linkage {
        External = "external", Private = "private", Internal = "internal", AvailableExternally = "available_externally",
        LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common",
        Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    pub const fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the linker may choose another definition, or none.
    pub const fn is_weak_for_linker(self) -> bool {
        matches!(self, Self::LinkOnceOdr | Self::WeakOdr) || self.is_interposable()
    }

    /// Whether the definition that the linker chooses may behave differently from this one.
    pub const fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }
}

keywords! { pub enum Visibility { Default = "default", Hidden = "hidden", Protected = "protected" } }
keywords! { pub enum DllStorage { Default = "", Import = "dllimport", Export = "dllexport" } }
keywords! { pub enum UnnamedAddr { No = "", Global = "unnamed_addr", Local = "local_unnamed_addr" } }
keywords! { pub enum CodeModel { Tiny = "tiny", Small = "small", Kernel = "kernel", Medium = "medium", Large = "large" } }

keywords! {
    /// From the most general to the most specific.
    pub enum TlsModel {
        GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic", InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

bitflags::bitflags! {
    /// Sanitizer settings of a variable, with the bits of bitcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Sanitizers: u8 {
        const NO_ADDRESS = 1;
        const NO_HWADDRESS = 2;
        const MEMTAG = 4;
        const ADDRESS_DYNAMIC_INIT = 8;
    }
}

/// A calling convention, by its number in bitcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u16);

macro_rules! conventions {
    ($($number:literal $($name:ident)? $text:literal),* $(,)?) => {
        impl CallingConvention {
            $($(pub const $name: CallingConvention = CallingConvention($number);)?)*

            pub fn from_bytes(name: &[u8]) -> Option<CallingConvention> {
                match name { $(_ if name == $text.as_bytes() => Some(CallingConvention($number)),)* _ => None }
            }
        }

        impl std::fmt::Display for CallingConvention {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self.0 { $($number => out.write_str($text),)* number => write!(out, "cc {number}") }
            }
        }
    };
}

conventions! {
    0 C "ccc", 8 FAST "fastcc", 9 COLD "coldcc", 10 GHC "ghccc", 13 ANY_REG "anyregcc",
    14 PRESERVE_MOST "preserve_mostcc", 15 PRESERVE_ALL "preserve_allcc", 16 SWIFT "swiftcc",
    17 CXX_FAST_TLS "cxx_fast_tlscc", 18 TAIL "tailcc", 19 "cfguard_checkcc", 20 SWIFT_TAIL "swifttailcc",
    21 PRESERVE_NONE "preserve_nonecc", 64 X86_STDCALL "x86_stdcallcc", 65 X86_FASTCALL "x86_fastcallcc",
    66 "arm_apcscc", 67 "arm_aapcscc", 68 "arm_aapcs_vfpcc", 69 "msp430_intrcc", 70 X86_THISCALL "x86_thiscallcc",
    71 "ptx_kernel", 72 "ptx_device", 75 "spir_func", 76 "spir_kernel", 77 "intel_ocl_bicc",
    78 X86_64_SYSV "x86_64_sysvcc", 79 WIN64 "win64cc", 80 X86_VECTORCALL "x86_vectorcallcc", 81 "hhvmcc",
    82 "hhvm_ccc", 83 X86_INTERRUPT "x86_intrcc", 84 "avr_intrcc", 85 "avr_signalcc", 87 "amdgpu_vs", 88 "amdgpu_gs",
    89 "amdgpu_ps", 90 "amdgpu_cs", 91 "amdgpu_kernel", 92 X86_REGCALL "x86_regcallcc", 93 "amdgpu_hs", 95 "amdgpu_ls",
    96 "amdgpu_es", 97 AARCH64_VECTOR "aarch64_vector_pcs", 98 AARCH64_SVE_VECTOR "aarch64_sve_vector_pcs",
    100 "amdgpu_gfx", 102 "aarch64_sme_preservemost_from_x0", 103 "aarch64_sme_preservemost_from_x2",
    104 "amdgpu_cs_chain", 105 "amdgpu_cs_chain_preserve", 106 "m68k_rtdcc", 107 "graalcc", 110 "riscv_vector_cc",
    111 "aarch64_sme_preservemost_from_x1", 124 "amdgpu_gfx_whole_wave", 125 "cheriot_compartmentcallcc",
    126 "cheriot_compartmentcalleecc", 127 "cheriot_librarycallcc",
}
