//! How a reaction's outcomes change with the deployed θ.

use pfd_core::{Error, Rows};

use crate::{Deployed, Users};

/// A [`Reaction`](crate::Reaction) that knows its derivatives. They spare the analysis a difference
/// for each coordinate of θ, and give methods the gradient of the performative risk.
pub trait Smooth {
    /// The rates of the users `after` the reaction, each of whom came from the same position in `before`.
    fn rates(&self, deployed: &Deployed, before: &Users, after: &Users) -> Result<Rates, Error>;

    /// Whether [`Rates::log_share`] leaves out a term that is the same for the whole shard.
    fn shares_are_relative(&self) -> bool {
        false
    }
}

/// The derivatives of one number for each user, in what the deployed model says of the user's unmoved row.
#[derive(Clone, Debug)]
pub struct Rate {
    /// In the model's scores.
    pub in_scores: Rows,
    /// In ∇ₓs, where s is the score of the wanted class.
    pub in_direction: Option<Rows>,
}

/// The derivatives of each user's move.
#[derive(Clone, Debug)]
pub struct MoveRates {
    /// That of each feature in its own ∂s/∂xₖ.
    pub gains: Rows,
    /// A part of the move that is proportional to some λ, with the rate of log λ.
    pub stretch: Option<(Rows, Rate)>,
}

/// All that the deployed model changes of a batch of users. By default it is nothing.
#[derive(Clone, Debug, Default)]
pub struct Rates {
    /// The class whose score is s.
    pub wanted: usize,
    /// That of the logarithm of each user's share.
    pub log_share: Option<Rate>,
    /// That of each label, under a loss that depends on the score minus the label.
    pub label: Option<Rate>,
    /// Those of the features.
    pub moves: Option<MoveRates>,
}

impl Rates {
    pub(super) fn are_zero(&self) -> bool {
        self.log_share.is_none() && self.label.is_none() && self.moves.is_none()
    }
}
