//! The measures of a model on some rows, in a form that can be averaged over models.

/// How one model, or several on average, did on some test rows. A measure that has no meaning there,
/// or was not taken, is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Performance {
    pub(super) accuracy: Mean,
    pub(super) auc: Mean,
    pub(super) log_loss: Mean,
    pub(super) positive_share: Mean,
    pub(super) squared_error: Mean,
    pub(super) share_of_users: Mean,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mean {
    pub sum: f64,
    pub weight: f64,
}

impl Mean {
    fn value(self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }

    fn add(&mut self, factor: f64, other: Self) {
        self.sum += factor * other.sum;
        self.weight += factor * other.weight;
    }
}

impl Performance {
    /// Takes another model into the average, with this `weight`.
    pub fn add(&mut self, weight: f64, other: &Self) {
        self.accuracy.add(weight, other.accuracy);
        self.auc.add(weight, other.auc);
        self.log_loss.add(weight, other.log_loss);
        self.positive_share.add(weight, other.positive_share);
        self.squared_error.add(weight, other.squared_error);
        self.share_of_users.add(weight, other.share_of_users);
    }

    /// The share of users whose class is predicted.
    pub fn accuracy(&self) -> Option<f64> {
        self.accuracy.value()
    }

    /// The chance that a positive user scores above a negative one, where a tie counts half.
    pub fn auc(&self) -> Option<f64> {
        self.auc.value()
    }

    /// The mean of −ln p, for the probability p that is given to a user's own class.
    pub fn log_loss(&self) -> Option<f64> {
        self.log_loss.value()
    }

    /// The share of users who are predicted positive.
    pub fn predicted_positive_share(&self) -> Option<f64> {
        self.positive_share.value()
    }

    /// The mean squared error of a regression.
    pub fn squared_error(&self) -> Option<f64> {
        self.squared_error.value()
    }

    /// What these users make up of all. It changes where a reaction decides who stays.
    pub fn share_of_users(&self) -> Option<f64> {
        self.share_of_users.value()
    }
}
