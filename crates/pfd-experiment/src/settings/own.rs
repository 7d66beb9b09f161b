//! The keys of a world that the user's own program supplies.

use pfd_core::{LinearLoss, Link, Loss, NegativeRevenue, SquaredDistance};

use super::MOST_FEATURES;
use super::rule::{self, choice};
use super::section::Section;
use super::table::LINKS;
use crate::Error;

#[derive(Clone, Debug)]
pub(crate) struct OwnSettings {
    pub dimension: usize,
    /// `None` if the program hands in gradients.
    pub loss: Option<OwnLoss>,
    /// θ_PS, if the user knows it: one number for all coordinates, or one for each.
    pub stable_point: Option<Vec<f64>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum OwnLoss {
    SquaredDistance,
    NegativeRevenue,
    Linear(LinearLoss),
}

/// What the name of a loss settles. A link still needs its penalty.
#[derive(Clone)]
enum Named {
    Whole(OwnLoss),
    Link(Link),
}

impl OwnSettings {
    pub(super) fn read(section: &mut Section) -> Result<Self, Error> {
        let dimension = section.or("dimension", 1, rule::count(MOST_FEATURES))?;
        let losses = choice(&[
            ("squared-distance", Named::Whole(OwnLoss::SquaredDistance)),
            ("negative-revenue", Named::Whole(OwnLoss::NegativeRevenue)),
        ]);
        let loss = match section.optional("loss", losses.or(choice(&LINKS).map(Named::Link)))? {
            None => None,
            Some(Named::Whole(loss)) => Some(loss),
            Some(Named::Link(link)) => {
                let l2 = section.or("l2", 0, rule::non_negative())?;
                Some(OwnLoss::Linear(LinearLoss::new(link, l2, false)?))
            }
        };
        let point = rule::moderate().or_list("one for each coordinate");
        Ok(Self { dimension, loss, stable_point: section.optional("stable_point", point)? })
    }
}

impl OwnLoss {
    pub fn as_loss(&self) -> &dyn Loss {
        match self {
            Self::SquaredDistance => &SquaredDistance,
            Self::NegativeRevenue => &NegativeRevenue,
            Self::Linear(loss) => loss,
        }
    }
}
