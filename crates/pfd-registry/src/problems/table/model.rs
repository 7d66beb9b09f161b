//! The keys in `[model]`, and the model that they make of a table's rows.

use std::sync::Arc;

use pfd_core::random::Stream;
use pfd_core::vector::center;
use pfd_core::{Activation, Linear, Model, NeuralNetwork};

use super::Prepared;
use super::own_model::Own;
use crate::error::Error;
use crate::keys::rule::{self, Rule, choice};
use crate::keys::{Section, one_each};
use crate::shared::{IN_MEMORY, Shared};

const MOST_LAYERS: usize = 32;
const MOST_UNITS: usize = 10_000;
const MOST_PARAMETERS: usize = 10_000_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct ModelKeys {
    pub hidden: Vec<usize>,
    activation: Activation,
    /// Whether the model is handed over in memory.
    pub is_own: bool,
    /// That model, once the table is known.
    pub own: Option<Own>,
}

impl ModelKeys {
    pub(super) fn read(section: &mut Section) -> Result<Self, Error> {
        if section.optional("module", choice(&[(IN_MEMORY, ())]))?.is_some() {
            return Ok(Self { is_own: true, ..Self::default() });
        }
        let allowed = format!(
            "a list of at most {MOST_LAYERS} widths from 1 to {MOST_UNITS}, such as [50, 10]"
        );
        let widths = Rule::new(allowed, |value| {
            let widths = value.as_array().filter(|widths| widths.len() <= MOST_LAYERS)?;
            widths.iter().map(|width| rule::count(MOST_UNITS).read(width)).collect()
        });
        Ok(Self {
            hidden: section.or("hidden", Vec::<i64>::new(), widths)?,
            activation: section.or("activation", "tanh", choice(&Activation::NAMED))?,
            ..Self::default()
        })
    }

    /// These keys with the model from memory, if they ask for one.
    pub(super) fn with_own(&self, prepared: &Prepared, shared: &Shared) -> Result<Self, Error> {
        let given = shared.inputs.model.clone().filter(|_| self.is_own);
        let own = given.map(|given| Own::build(given, prepared, shared)).transpose()?;
        Ok(Self { own, ..self.clone() })
    }

    /// What these keys describe, for these rows. A linear model is one without hidden layers.
    pub fn network(&self, prepared: &Prepared) -> NeuralNetwork {
        NeuralNetwork {
            features: prepared.data.features(),
            hidden: self.hidden.clone(),
            activation: self.activation,
            outputs: prepared.report.target.outputs(),
            intercept: prepared.data.intercept,
        }
    }

    pub(super) fn build(&self, prepared: &Prepared) -> Result<Arc<dyn Model + Send>, Error> {
        if let Some(own) = &self.own {
            return Ok(own.built.model.clone());
        }
        if self.is_own {
            let complaint = "was handed over in memory by the program that saved this experiment; give it \
                to `pfd.run` again as `model=`, or describe a model in [model]";
            return Err(Error::key("model.module", complaint));
        }
        let network = self.network(prepared);
        let dimension = network.dimension();
        if network.is_linear() && network.outputs == 1 {
            return Ok(Arc::new(Linear { dimension, intercept: network.intercept }));
        }
        if dimension > MOST_PARAMETERS {
            let key = if network.is_linear() { "problem.label" } else { "model.hidden" };
            let complaint = format!(
                "makes a model of {dimension} parameters, past the limit of {MOST_PARAMETERS}"
            );
            return Err(Error::key(key, complaint));
        }
        Ok(Arc::new(network))
    }
}

/// θ⁰ for the `stated` one, which is a single 0 unless the user gave it.
pub(super) fn start(
    model: &dyn Model,
    stated: &[f64],
    stream: &mut Stream,
) -> Result<Vec<f64>, Error> {
    let dimension = model.dimension();
    let mut start = match stated {
        [0.0] => model.start(stream)?,
        [_] if !model.is_linear() && dimension > 1 => {
            let complaint = format!(
                "is one number, from which all hidden units would stay alike; list all {dimension} \
                 coordinates of θ, or leave it out for a random start"
            );
            return Err(Error::key("start", complaint));
        }
        _ => one_each("start", stated, dimension, "coordinates of θ")?,
    };
    center(&mut start[model.centered()]);
    Ok(start)
}
