//! `[[algorithm]]`.

use std::sync::Arc;

use pfd_algo::deployment::Lazy;
use pfd_algo::{Optimizer, Step};

use super::tuned::Tuned;
use crate::error::Error;
use crate::keys::Section;
use crate::keys::rule::{self, Rule, choice};
use crate::method::{Batch, MethodEntry, MethodSpec, Need};
use crate::own_method::{self, FUNCTION_MARK, Function, OwnMethod};
use crate::registry::Registry;
use crate::shared::Inputs;

pub(super) const KEYS: &[&str] =
    &["kind", "name", "step", "batch", "deploy_every", "momentum", "optimizer"];

/// A method with the keys that all have.
#[derive(Debug)]
pub struct Algorithm {
    /// Its label in results and plots.
    pub name: String,
    pub(super) kind: String,
    /// The function that it is, in place of an entry of the registry.
    pub(super) own: Option<Arc<dyn OwnMethod>>,
    pub(super) method: Box<dyn MethodSpec>,
    /// `None` is "auto", or tuned.
    pub(super) step: Option<Step>,
    /// What its step is tuned for, if it is.
    pub tuned: Option<Tuned>,
    pub(super) optimizer: Optimizer,
    pub(super) batch: Batch,
    /// `None` is greedy deployment.
    pub(super) lazy: Option<Lazy>,
}

impl Algorithm {
    pub(super) fn read(
        section: &mut Section,
        registry: &Registry,
        inputs: &Inputs,
        earlier: &[Self],
    ) -> Result<Self, Error> {
        let own = own_method::read(section, inputs)?;
        let kinds = Vec::from_iter(registry.methods().iter().map(|&entry| (entry.name, entry)));
        let kind = match &own {
            Some(own) => Kind::Function(own.clone()),
            None => Kind::Entry(section.or("kind", kinds[0].0, choice(&kinds))?),
        };
        let name =
            section.incidental(|section| section.or("name", kind.name(), rule::text("a name")))?;
        if earlier.iter().any(|other| other.name == name) {
            let complaint =
                format!("must differ between algorithms, but two are called \"{name}\"");
            return Err(section.error("name", complaint));
        }
        let batches = rule::count(1_000_000).map(Batch::Of).or(choice(&[("full", Batch::Full)]));
        let method = kind.read(section)?;
        let given = choice(&[("auto", None)]).or(step().map(Some)).map(|step| (step, None));
        let steps = given.or(Tuned::rule(registry).map(|tuned| (None, Some(tuned))));
        // A function has no theory that could give it an automatic step.
        let (step, tuned) =
            section.or("step", if own.is_some() { "tuned" } else { "auto" }, steps)?;
        let algorithm = Self {
            name,
            kind: kind.stated(),
            own,
            method,
            step,
            tuned,
            optimizer: optimizer(section, kind.keys())?,
            batch: section.or("batch", 1, batches)?,
            lazy: section.or("deploy_every", 1, lazy())?,
        };
        section.refuse_rest(|_| format!("an algorithm of kind \"{}\"", algorithm.kind))?;
        Ok(algorithm)
    }

    pub(super) fn needs(&self, need: Need) -> bool {
        self.method.needs().contains(&need)
    }
}

/// What `kind` names.
enum Kind {
    Entry(MethodEntry),
    Function(Arc<dyn OwnMethod>),
}

impl Kind {
    fn name(&self) -> &str {
        match self {
            Self::Entry(entry) => entry.name,
            Self::Function(own) => own.name(),
        }
    }

    fn keys(&self) -> &[&str] {
        if let Self::Entry(entry) = self { entry.keys } else { own_method::KEYS }
    }

    /// As it stands in a file.
    fn stated(&self) -> String {
        let mark = if let Self::Function(_) = self { FUNCTION_MARK } else { "" };
        format!("{}{mark}", self.name())
    }

    fn read(&self, section: &mut Section) -> Result<Box<dyn MethodSpec>, Error> {
        match self {
            Self::Entry(entry) => (entry.read)(section),
            Self::Function(own) => Ok(Box::new(Function::read(own.clone(), section)?)),
        }
    }
}

fn step() -> Rule<Step> {
    let decaying = Rule::new(
        "{ a0 = …, a1 = … } for a0/(a1 + t), with a0 above 0 and a1 at least 0; \
         add `power`, above 0 and at most 1, for a0/(a1 + t)^power",
        |value| {
            let table = value.as_table()?;
            let power = table.get("power").map_or(Some(1.0), rule::float)?;
            let a0 = rule::float(table.get("a0")?)?;
            // Papers write a0/t^power.
            let a1 = table.get("a1").map_or(table.get("power").and(Some(0.0)), rule::float)?;
            let step = match power {
                1.0 => Step::Decaying { a0, a1 },
                _ => Step::Power { a0, a1, power },
            };
            let is_known = |key: &String| ["a0", "a1", "power"].contains(&key.as_str());
            step.checked().ok().filter(|_| table.keys().all(is_known))
        },
    );
    rule::positive().map(Step::Constant).or(decaying)
}

/// From `momentum` and `optimizer`, unless the method has taken these names for its `own` keys.
fn optimizer(section: &mut Section, own: &[&str]) -> Result<Optimizer, Error> {
    let beta = match own.contains(&"momentum") {
        true => 0.0,
        false => section.or("momentum", 0, rule::share_below_one())?,
    };
    let is_adam = !own.contains(&"optimizer")
        && section.or("optimizer", "sgd", choice(&[("sgd", false), ("adam", true)]))?;
    Ok(match (is_adam, beta > 0.0) {
        (false, false) => Optimizer::Plain,
        (false, true) => Optimizer::Momentum(beta),
        (true, false) => Optimizer::ADAM,
        (true, true) => Optimizer::Adam(beta),
    })
}

fn lazy() -> Rule<Option<Lazy>> {
    let growing = Rule::new(
        "{ growth = α } for ⌈k^α⌉ steps in round k, with α from 0 to 10",
        |value| {
            let growth =
                rule::float(value.as_table().filter(|table| table.len() == 1)?.get("growth")?)?;
            Lazy::growing(growth).ok().filter(|_| growth <= 10.0).map(Some)
        },
    );
    rule::whole(1, 1_000_000_000)
        .map(|steps| Lazy::every(steps).ok().filter(|_| steps > 1))
        .or(growing)
}
