//! The built-in methods, one a file.

mod centralized;
mod choco;
mod derivative_free;
mod dsgd;
mod dsgd_gd;
mod dsgt;
mod exact_diffusion;
mod federated_averaging;
mod gradient_tracking;
mod independent;
mod learned_response;
mod performative_gradient;
mod push_diging;
mod push_sum;
mod retraining;

use crate::method::MethodEntry;

/// The first is the default.
pub(crate) const ALL: &[MethodEntry] = &[
    dsgd_gd::ENTRY,
    dsgd::ENTRY,
    retraining::ENTRY,
    independent::ENTRY,
    centralized::ENTRY,
    gradient_tracking::ENTRY,
    exact_diffusion::ENTRY,
    dsgt::ENTRY,
    choco::ENTRY,
    push_sum::ENTRY,
    push_diging::ENTRY,
    federated_averaging::ENTRY,
    performative_gradient::ENTRY,
    learned_response::ENTRY,
    derivative_free::ENTRY,
];
