//! CHOCO-SGD: θ ← θ − γG, θ̂ ← θ̂ + Q(θ − θ̂), then θ ← θ + η(W − I)θ̂.

use pfd_algo::Compressor;
use pfd_algo::update::Choco;
use pfd_analysis::{ConsensusStep, Limit, Local, Theory};

use crate::error::Error;
use crate::keys::rule::{self, Rule, choice};
use crate::method::{MethodContext, MethodEntry, MethodSpec, Need, Recipe};

pub(super) const ENTRY: MethodEntry = MethodEntry {
    name: "choco",
    keys: &["compression", "consensus_step"],
    read: |keys| {
        let given = rule::number("above 0 and at most 1", |eta| eta > 0.0 && eta <= 1.0);
        let consensus_step = choice(&[("auto", None)]).or(given.map(Some));
        Ok(Box::new(CompressedGossip {
            compressor: keys.or("compression", "none", compressor())?,
            consensus_step: keys.or("consensus_step", "auto", consensus_step)?,
        }))
    },
};

#[derive(Debug)]
struct CompressedGossip {
    compressor: Compressor,
    /// `None` is "auto".
    consensus_step: Option<f64>,
}

impl MethodSpec for CompressedGossip {
    fn needs(&self) -> &[Need] {
        &[Need::Undirected, Need::EveryMessage, Need::SameWeights]
    }

    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        let dimension = context.start.len();
        if let Compressor::TopK(k) | Compressor::RandomK(k) = self.compressor
            && k > dimension
        {
            let complaint = format!("cannot keep {k} coordinates, since θ has only {dimension}");
            return Err(Error::key("algorithm.compression", complaint));
        }
        let (weights, least) = (&context.mixing.weights, context.mixing.spectrum.smallest);
        let automatic = self.compressor.consensus_step(dimension, weights, least);
        let consensus_step = ConsensusStep { given: self.consensus_step, automatic };
        // At rest θ̂ has caught up, whatever the compressor.
        let compressor = if context.is_mean { Compressor::None } else { self.compressor };
        Ok(Recipe {
            is_per_agent: true,
            consensus_step: Some(consensus_step),
            ..Recipe::of(Choco::new(compressor, consensus_step.value(), dimension)?)
        })
    }

    fn theory(&self, local: &Local) -> Theory {
        // Small steps see the network I − η(I − W), since θ̂ keeps up with them.
        Theory::descent(Limit::StablePoint, local.slowed_network_step())
    }
}

fn compressor() -> Rule<Compressor> {
    let with_number = Rule::new(
        "{ top_k = k }, { random_k = k } or { qsgd = levels }, with a whole number from 1",
        |value| {
            let (name, number) =
                value.as_table().filter(|table| table.len() == 1)?.iter().next()?;
            let number = rule::count(u32::MAX as usize).read(number)?;
            match name.as_str() {
                "top_k" => Some(Compressor::TopK(number)),
                "random_k" => Some(Compressor::RandomK(number)),
                "qsgd" => Some(Compressor::Qsgd(number as u32)),
                _ => None,
            }
        },
    );
    choice(&[("none", Compressor::None), ("sign", Compressor::Sign)]).or(with_number)
}
