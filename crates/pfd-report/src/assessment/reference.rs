//! What the metrics of users who react are held against.

use pfd_experiment::{Assessment, Figures, Subset};

/// A model on users who do not react.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reference {
    /// The very same one.
    SameModel,
    /// The one that is trained for such users.
    StaticModel,
}

impl Reference {
    /// A model that has adapted to a reaction may do badly without it, so only the static one shows what is lost.
    pub fn fairest(assessment: &Assessment) -> Self {
        let is_known = assessment.overall().is_some_and(|all| !all.static_model.is_empty());
        if is_known && assessment.effects.is_some() { Self::StaticModel } else { Self::SameModel }
    }

    pub fn of(self, subset: &Subset) -> &Figures {
        match self {
            Self::SameModel => &subset.without_reaction,
            Self::StaticModel => &subset.static_model,
        }
    }

    /// For the head of a column.
    pub fn name(self) -> &'static str {
        match self {
            Self::SameModel => "nobody reacts",
            Self::StaticModel => "static model",
        }
    }

    /// For running text.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::SameModel => "the same model with nobody reacting",
            Self::StaticModel => {
                "the static model, which is trained and tested with nobody reacting"
            }
        }
    }
}
