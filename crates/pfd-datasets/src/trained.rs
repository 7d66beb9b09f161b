//! A trained model with its preprocessing, which predicts on any table that has its columns.

use std::sync::Arc;

use pfd_core::{Model, NeuralNetwork, Rows, ScoreLoss, TableLoss};

use crate::{Error, Examples, Preprocessing, Table};

/// The numbers in a batch of dense rows.
const BATCH_CELLS: usize = 1 << 18;

/// All of a model but θ.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ModelDesign {
    /// The loss that it was trained with, which says what its scores mean.
    pub loss: TableLoss,
    /// Of two classes, the probability above which a row is predicted positive.
    pub threshold: f64,
    /// Its layers; one, if it is linear.
    pub network: NeuralNetwork,
    /// How a table's rows become its inputs.
    pub preprocessing: Preprocessing,
}

/// A design and its θ.
#[derive(Clone, Debug, PartialEq)]
pub struct TrainedModel {
    design: Arc<ModelDesign>,
    theta: Vec<f64>,
}

/// A linear model in the table's units. It has one score, or one for each of many classes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coefficients {
    /// Each feature's name, and what one of its units adds to each score.
    pub features: Vec<(String, Vec<f64>)>,
    /// The scores of a row of zeros.
    pub intercepts: Vec<f64>,
    /// For each feature the size of its largest weight in θ, which after standardising compares with the others'.
    pub sizes: Vec<f64>,
}

/// What a model says of each row of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// One number or logit, or a logit for each of many classes.
    pub scores: Rows,
    /// That of each class, if the loss gives probabilities.
    pub probabilities: Option<Rows>,
    /// Positions in [`Preprocessing::classes`]; none in a regression.
    pub classes: Vec<usize>,
    /// What was filled, in sentences.
    pub notes: Vec<String>,
}

impl Predictions {
    /// A row's score and probability: of the positive class, or among many of the predicted one,
    /// whose score is its log-odds.
    pub fn summary(&self, row: usize) -> (f64, Option<f64>) {
        let (score, class) = match &self.scores[row] {
            &[only] => (only, 1),
            logits => {
                let class = if logits.len() == 2 { 1 } else { self.classes[row] };
                let slopes = &mut vec![0.0; logits.len()];
                (TableLoss::Softmax.class_score(logits, class, slopes), class)
            }
        };
        (score, self.probabilities.as_ref().map(|all| all[row][class]))
    }
}

impl ModelDesign {
    /// What these `scores` say of each row.
    pub fn predictions(&self, scores: Rows, notes: Vec<String>) -> Predictions {
        let Self { loss, threshold, preprocessing, .. } = self;
        let gives_probabilities = !matches!(loss, TableLoss::Squared | TableLoss::SmoothHinge);
        let probabilities = gives_probabilities.then(|| {
            let mut all = Rows::zeros(scores.len(), preprocessing.classes.len());
            all.iter_mut()
                .zip(scores.iter())
                .for_each(|(own, scores)| loss.probabilities(scores, own));
            all
        });
        let least = loss.score_at(*threshold);
        let class = |scores: &[f64]| match *scores {
            [only] => usize::from(only > least),
            _ => {
                (1..scores.len()).fold(0, |best, k| if scores[k] > scores[best] { k } else { best })
            }
        };
        let classes =
            scores.iter().filter(|_| !preprocessing.classes.is_empty()).map(class).collect();
        Predictions { scores, probabilities, classes, notes }
    }
}

impl TrainedModel {
    /// Refuses parts that do not fit each other.
    pub fn new(design: Arc<ModelDesign>, theta: Vec<f64>) -> Result<Self, Error> {
        use pfd_core::Error;
        let ModelDesign { loss, threshold, network, preprocessing } = &*design;
        preprocessing.check()?;
        Error::check_length("θ", theta.len(), network.dimension())?;
        Error::check_length("an encoded row", preprocessing.encoder.width(), network.inputs())?;
        Error::check(
            "the threshold",
            *threshold,
            0.0 < *threshold && *threshold < 1.0,
            "above 0 and below 1",
        )?;
        for width in network.hidden.iter().chain([&network.features]) {
            Error::check("a layer's width", *width as f64, *width > 0, "at least 1")?;
        }
        theta.iter().try_for_each(|&value| {
            Error::check("θ", value, value.is_finite(), "finite").map(drop)
        })?;
        loss.check(network.outputs, 0.0)?;
        if *loss != TableLoss::Squared || !preprocessing.classes.is_empty() {
            Error::check_length(
                "the list of classes",
                preprocessing.classes.len(),
                network.outputs.max(2),
            )?;
        }
        Ok(Self { design, theta })
    }

    /// All of it but θ.
    pub fn design(&self) -> &ModelDesign {
        &self.design
    }

    /// The parameters, which apply to encoded rows.
    pub fn theta(&self) -> &[f64] {
        &self.theta
    }

    /// `None` with hidden layers.
    pub fn coefficients(&self) -> Option<Coefficients> {
        let ModelDesign { network, preprocessing, .. } = &*self.design;
        let layer = network.layers().next().filter(|_| network.is_linear())?;
        let mut intercepts = self.theta[layer.biases].to_vec();
        intercepts.resize(layer.outputs, 0.0);
        let (mut features, mut sizes) = (Vec::new(), Vec::new());
        for (k, (name, scale)) in preprocessing.encoder.features().into_iter().enumerate() {
            let weights = (0..layer.outputs).map(|output| self.theta[output * layer.inputs + k]);
            // A column that was constant is 0 to the model, whatever it holds.
            let is_used = scale.deviation != 0.0;
            let per_unit =
                weights.clone().map(|weight| if is_used { weight / scale.deviation } else { 0.0 });
            let per_unit = Vec::from_iter(per_unit);
            intercepts
                .iter_mut()
                .zip(&per_unit)
                .for_each(|(sum, slope)| *sum -= slope * scale.mean);
            sizes.push(
                weights.fold(0.0, |most, weight| weight.abs().max(most)) * f64::from(is_used),
            );
            features.push((name, per_unit));
        }
        Some(Coefficients { features, intercepts, sizes })
    }

    /// For every row of a table, which should be read as [`Preprocessing::reading`] says.
    pub fn predict(&self, table: &Table) -> Result<Predictions, Error> {
        let ModelDesign { network, preprocessing, .. } = &*self.design;
        let (mut all, outputs) = (Vec::new(), network.outputs);
        let notes = preprocessing.in_batches(table, |batch| self.add_scores(batch, &mut all))?;
        let scores = Rows::from_fn(table.rows(), outputs, |row, k| all[row * outputs + k]);
        Ok(self.design.predictions(scores, notes))
    }

    /// Appends the scores of each row.
    fn add_scores(&self, examples: &Examples, scores: &mut Vec<f64>) -> Result<(), Error> {
        let network = &self.design.network;
        if network.is_linear() && network.outputs == 1 {
            scores.extend(examples.scores(&self.theta));
            return Ok(());
        }
        let widest = network.hidden.iter().copied().fold(examples.width(), usize::max);
        for batch in
            Vec::from_iter(0..examples.labels().len()).chunks((BATCH_CELLS / widest).max(1))
        {
            scores.extend(network.scores(&self.theta, &examples.gather(batch))?.values());
        }
        Ok(())
    }
}
