//! How large a step may be in one setting, worked out only as far as somebody asks.

use std::cell::Cell;

use pfd_algo::Step;
use pfd_core::Operator;
use pfd_graph::Spectrum;

use crate::method::Steps;
use crate::neighborhood::Neighborhood;
use crate::{Algorithm, Depth, DirectedMixing, Setting, Subject, finite};

/// The size up to which the exact critical step takes about a second.
pub(crate) const MOST_SIZE: usize = 1500;
/// Each algorithm with momentum has a critical step of its own, so that must be cheaper.
const MOST_SIZE_WITH_MOMENTUM: usize = 400;

/// The critical step, or a lower bound on it.
#[derive(Clone, Copy)]
pub(crate) struct Critical {
    pub step: f64,
    pub is_bound: bool,
}

/// One limit on one setting's network.
pub(crate) struct Dynamics<'s, 'a> {
    pub subject: &'a Subject<'a>,
    pub setting: &'a Setting<'a>,
    pub around: &'s Neighborhood<'a>,
    /// How the agents mix, unless it is with a symmetric W.
    pub mixing: Option<&'a DirectedMixing>,
    /// Whether this setting asked for the exact step. That another did must not change its answers.
    wants_exact: Cell<bool>,
}

impl<'s, 'a> Dynamics<'s, 'a> {
    pub fn new(around: &'s Neighborhood<'a>, setting: &'a Setting<'a>, depth: Depth) -> Self {
        let wants_exact = Cell::new(depth == Depth::Full);
        Self { subject: around.subject, setting, around, mixing: setting.averaging, wants_exact }
    }

    /// Those of an algorithm that does not mix as DSGD-GD does.
    pub fn of(&self, algorithm: &Algorithm) -> Option<Self> {
        let mixing = self.setting.mixing_of(algorithm);
        let wants_exact = self.wants_exact.clone();
        (algorithm.pushes && mixing.is_some()).then_some(Self { mixing, wants_exact, ..*self })
    }

    fn pace(&self) -> f64 {
        self.mixing.map_or(1.0, DirectedMixing::greatest_pace)
    }

    /// The safe bound assumes symmetry, so here half of it is only a rule, for pilots to check.
    fn directed_step(&self, mixing: &DirectedMixing) -> f64 {
        let (changes, spectrum) = (self.setting.changes, mixing.spectrum);
        let exact = changes.is_none().then(|| self.cheap()).flatten().map(|critical| critical.step);
        exact.filter(|&step| step > 0.0).unwrap_or_else(|| {
            let bound = self
                .around
                .safe_step(Spectrum { smallest: spectrum.smallest.min(0.0), ..spectrum });
            let rough = || spectrum.gap().max(1e-6) * self.centralized_step() / 2.0;
            bound.unwrap_or_else(rough) / (2.0 * self.pace())
        })
    }

    fn exact(&self, most_size: usize) -> Option<Critical> {
        self.around.linearization().filter(|linearization| linearization.size() <= most_size)?;
        let step = match self.mixing {
            Some(mixing) => self.around.directed_critical_step(mixing),
            None => self.around.critical_step(self.setting.weights, self.setting.spectrum),
        }?;
        Some(Critical { step, is_bound: false })
    }

    /// The same at every depth, so that `analyze` and `run` choose the same step.
    fn cheap(&self) -> Option<Critical> {
        let bound =
            || self.mixing.is_none().then(|| self.around.safe_step(self.setting.spectrum))?;
        self.exact(Operator::MOST_DENSE)
            .or_else(|| bound().map(|step| Critical { step, is_bound: true }))
            .or_else(|| self.exact(MOST_SIZE))
    }

    /// The best that the depth allows or that this setting already asked for.
    pub fn critical(&self) -> Option<Critical> {
        if self.around.is_stand_in {
            return None;
        }
        self.wants_exact.get().then(|| self.exact(MOST_SIZE)).flatten().or_else(|| self.cheap())
    }

    /// The critical step, exactly if the bound cannot vouch for `step`.
    pub fn critical_for(&self, step: f64) -> Option<Critical> {
        if step > self.critical()?.step {
            self.wants_exact.set(true);
        }
        self.critical()
    }

    /// The critical step under momentum, where that is known and quickly found.
    pub fn critical_with_momentum(&self, beta: f64) -> Option<Critical> {
        let is_known = !self.around.is_stand_in && self.mixing.is_none();
        let linearization = self.around.linearization().filter(|_| is_known)?;
        let plain = self.exact(MOST_SIZE_WITH_MOMENTUM)?.step;
        let step = linearization.critical_step_with_momentum(self.setting.weights, plain, beta)?;
        Some(Critical { step, is_bound: false })
    }

    pub fn network_dominates_until(&self, step: Step, batch: f64) -> Option<f64> {
        let linearization = self.around.linearization().filter(|_| !self.around.is_stand_in)?;
        let Setting { weights, spectrum, .. } = self.setting;
        linearization.transient(weights, spectrum, step, batch)?.end(step).and_then(finite)
    }
}

impl Steps for Dynamics<'_, '_> {
    fn network_step(&self) -> f64 {
        if let Some(mixing) = self.mixing {
            return self.directed_step(mixing);
        }
        let Setting { changes, spectrum, .. } = *self.setting;
        let gap = spectrum.gap()
            * changes.map_or(1.0, |changes| (changes.link_share / changes.activity).min(1.0));
        let known = match changes {
            None => self.cheap().map(|critical| critical.step),
            Some(_) => {
                let mean_round =
                    Spectrum { slem: 1.0 - gap, smallest: spectrum.smallest.min(0.0), ..spectrum };
                self.around.safe_step(mean_round).map(|step| step / 2.0)
            }
        };
        known
            .filter(|&step| step > 0.0)
            .unwrap_or_else(|| gap.max(1e-6) * self.centralized_step() / 2.0)
    }

    fn slowed_network_step(&self, share: f64) -> f64 {
        let spectrum = self.setting.spectrum;
        let slowed = |eigenvalue: f64| 1.0 - share * (1.0 - eigenvalue);
        let spectrum = Spectrum {
            slem: slowed(spectrum.slem),
            smallest: slowed(spectrum.smallest).min(0.0),
            ..spectrum
        };
        // The bound can be far below the critical step, of which this share is as safe.
        let of_bound = self.around.safe_step(spectrum).unwrap_or(0.0);
        of_bound.max(share * self.network_step()).min(self.centralized_step()) / 2.0
    }

    fn centralized_step(&self) -> f64 {
        self.around.centralized_step()
    }

    fn batch_curvature(&self, batch: f64) -> f64 {
        self.around.batch_curvature(batch) * self.pace()
    }

    fn circling_gap(&self) -> Option<f64> {
        self.mixing.filter(|mixing| mixing.can_circle).map(|mixing| mixing.spectrum.gap())
    }
}
