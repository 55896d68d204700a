//! The table of every visited set.

use state_space_search::visited::BuiltIn;
#[cfg(feature = "serde")]
use state_space_search::visited::Compressed;
use state_space_search::visited::{BitSet, Bloom, ByKey, Canonical, Fingerprints, Hashed, Packed};
use state_space_search::{Result, VisitedSet};

use crate::graph_space::Net;

/// A user's set, with only the required methods.
#[derive(Default)]
pub struct UsersOwn(std::collections::BTreeSet<u32>);

impl VisitedSet<Net> for UsersOwn {
    fn reset(&mut self, _: &Net) -> Result<()> {
        self.0.clear();
        Ok(())
    }
    fn insert(&mut self, _: &Net, &state: &u32) -> Result<bool> {
        Ok(self.0.insert(state))
    }
    fn is_exact(&self) -> bool {
        true
    }
    fn memory_bytes(&self) -> usize {
        4 * self.0.len()
    }
}

/// Asks for tiny batches from the first state on, so that small cases reach the batched loop.
struct Eager(Hashed<u32>);

impl VisitedSet<Net> for Eager {
    fn reset(&mut self, net: &Net) -> Result<()> {
        self.0.reset(net)
    }
    fn insert(&mut self, net: &Net, state: &u32) -> Result<bool> {
        self.0.insert(net, state)
    }
    fn is_exact(&self) -> bool {
        true
    }
    fn memory_bytes(&self) -> usize {
        VisitedSet::<Net>::memory_bytes(&self.0)
    }
    fn batch_size(&self) -> usize {
        7
    }
}

/// Writes a user's set that keeps nothing but another, with any further methods.
macro_rules! wrapper {
    ($name:ident { $($method:item)* }) => {
        struct $name(AnySet);

        impl VisitedSet<Net> for $name {
            fn reset(&mut self, net: &Net) -> Result<()> {
                self.0.reset(net)
            }
            fn insert(&mut self, net: &Net, state: &u32) -> Result<bool> {
                self.0.insert(net, state)
            }
            fn is_exact(&self) -> bool {
                self.0.is_exact()
            }
            fn memory_bytes(&self) -> usize {
                self.0.memory_bytes()
            }
            $($method)*
        }
    };
}

wrapper!(Opaque {});
wrapper!(Forwarding {
    fn built_in(&mut self) -> impl BuiltIn<Net, Self> {
        &mut self.0
    }
});

/// `inner` inside a user's set, which may let it charge the search's budget.
pub fn wrapped(inner: AnySet, forwards_budget: bool) -> AnySet {
    if forwards_budget { Box::new(Forwarding(inner)) } else { Box::new(Opaque(inner)) }
}

pub fn sip_hashed() -> Hashed<u32, std::hash::RandomState> {
    Hashed::with_hasher(std::hash::RandomState::new())
}

pub type AnySet = Box<dyn VisitedSet<Net>>;
type MakeSet = fn(&Net) -> AnySet;

/// So large that it loses nothing in these cases.
pub fn bloom(net: &Net) -> Bloom {
    Bloom::new(net.size.min(1 << 20) as usize * 256)
}

#[derive(Clone, Copy)]
pub struct SetFacts {
    pub name: &'static str,
    pub keeps_to_budget: bool,
    pub exact: bool,
    pub uses_keys: bool,
    pub is_lean: bool,
}

pub const fn exact(name: &'static str) -> SetFacts {
    SetFacts { name, keeps_to_budget: true, exact: true, uses_keys: false, is_lean: true }
}

pub const fn keyed(name: &'static str) -> SetFacts {
    SetFacts { uses_keys: true, ..exact(name) }
}

const fn users(name: &'static str) -> SetFacts {
    SetFacts { keeps_to_budget: false, ..exact(name) }
}

pub const FINGERPRINTS: SetFacts = SetFacts { exact: false, ..exact("Fingerprints") };
pub const BLOOM: SetFacts = SetFacts { exact: false, is_lean: false, ..exact("Bloom") };

type BoxKey = fn(&u32) -> Box<u32>;

pub fn by_heap_key() -> ByKey<Box<u32>, BoxKey> {
    ByKey::new(|&state| Box::new(state))
}

pub static SETS: &[(SetFacts, MakeSet)] = &[
    (exact("Hashed"), |_| Box::new(Hashed::new())),
    (exact("Hashed, SipHash"), |_| Box::new(sip_hashed())),
    (exact("ByKey"), |_| Box::new(ByKey::new(|&state: &u32| !state))),
    (exact("ByKey, heap keys"), |_| Box::new(by_heap_key())),
    (keyed("Packed"), |_| Box::new(Packed::new())),
    (keyed("BitSet"), |_| Box::new(BitSet::new())),
    (keyed("Canonical"), |_| Box::new(Canonical::new(Packed::new()))),
    #[cfg(feature = "serde")]
    (exact("Compressed"), |_| Box::new(Compressed::new())),
    #[cfg(feature = "serde")]
    (exact("Canonical, Compressed"), |_| Box::new(Canonical::new(Compressed::new()))),
    (FINGERPRINTS, |_| Box::new(Fingerprints::new())),
    (BLOOM, |net| Box::new(bloom(net))),
    (exact("a user's set that forwards its budget"), |_| wrapped(Box::new(Hashed::new()), true)),
    (users("a user's set"), |_| Box::new(UsersOwn::default())),
    (users("a user's batched set"), |_| Box::new(Eager(Hashed::new()))),
];
