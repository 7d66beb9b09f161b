//! What a method spends.

use std::ops::AddAssign;

/// Totals over all agents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Costs {
    /// The samples drawn. Exact gradients draw none.
    pub samples: u64,
    /// How often an agent showed its users a new decision.
    pub deployments: u64,
    /// The vectors sent from one agent to another, or to or from a server.
    pub messages: u64,
    /// The size of those messages.
    #[cfg_attr(feature = "serde", serde(default))]
    pub bits: u64,
}

impl Costs {
    /// The bits of a number that is sent as it is.
    pub const BITS_PER_NUMBER: u64 = 64;
}

impl AddAssign for Costs {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.samples = self.samples.saturating_add(other.samples);
        self.deployments = self.deployments.saturating_add(other.deployments);
        self.messages = self.messages.saturating_add(other.messages);
        self.bits = self.bits.saturating_add(other.bits);
    }
}
