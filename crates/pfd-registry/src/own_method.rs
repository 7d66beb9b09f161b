//! A method that a program hands over as a function, in place of a name of the registry.

use std::fmt::{self, Debug};
use std::sync::Arc;

use pfd_algo::mixer::Mixer;
use pfd_algo::update::{Unchanged, UpdateFunction};
use pfd_analysis::{Local, Theory};

use crate::error::Error;
use crate::keys::{Section, rule};
use crate::method::{MethodContext, MethodSpec, Need, Recipe};
use crate::shared::Inputs;

/// What follows a function's name in `algorithm.kind`, so that it is never taken for a built-in method.
pub const FUNCTION_MARK: &str = "()";

/// Those that only a function has in `[[algorithm]]`.
pub(crate) const KEYS: &[&str] = &["push", "version", "code"];

/// Roughly the nanoseconds of a call of a few lines of NumPy, and those for each number of θ.
const WORK_PER_CALL: u64 = 5000;
const WORK_PER_NUMBER: u64 = 5;

/// A method in another language. Its `kind` is its name with [`FUNCTION_MARK`].
pub trait OwnMethod: Send + Sync {
    /// The default of `algorithm.name`.
    fn name(&self) -> &str;

    /// What tells it from other functions. It enters the identity of its runs, unless they state a `version`.
    fn code(&self) -> &str;

    /// The function for one run over this network, with an empty memory.
    fn start(&self, mixer: Box<dyn Mixer + Send>) -> Box<dyn UpdateFunction>;

    /// Does the `work` of a whole run in the thread where calls are cheapest. It may leave it undone
    /// if nobody waits for it any more.
    fn host(&self, work: &mut (dyn FnMut() + Send));

    /// Whether any call has failed. That ends the experiment, and not just one run.
    fn has_failed(&self) -> bool;
}

impl Debug for dyn OwnMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("OwnMethod").field(&self.name()).finish()
    }
}

/// The function that an `[[algorithm]]` has for its `kind`, if it has one.
pub(crate) fn read(
    section: &mut Section,
    inputs: &Inputs,
) -> Result<Option<Arc<dyn OwnMethod>>, Error> {
    let kind = section.peek("kind").and_then(|kind| kind.as_str());
    let Some(name) = kind.and_then(|kind| kind.strip_suffix(FUNCTION_MARK)) else {
        return Ok(None);
    };
    let Some(method) = inputs.methods.iter().find(|method| method.name() == name) else {
        let complaint = format!(
            "is the Python function `{name}`, which a file cannot hold; hand it to `pfd.run` again"
        );
        return Err(section.error("kind", complaint));
    };
    section.required("kind", rule::text("a function"))?;
    let version = section.optional("version", rule::text("any text"))?;
    section.replace("code", version.is_none().then(|| method.code().into()));
    section.optional("code", rule::text("a hash"))?;
    Ok(Some(method.clone()))
}

#[derive(Debug)]
pub(crate) struct Function {
    method: Arc<dyn OwnMethod>,
    /// See [`Recipe::pushes`].
    pushes: bool,
}

impl Function {
    pub fn read(method: Arc<dyn OwnMethod>, section: &mut Section) -> Result<Self, Error> {
        Ok(Self { method, pushes: section.or("push", false, rule::flag())? })
    }
}

impl MethodSpec for Function {
    fn needs(&self) -> &[Need] {
        &[]
    }

    fn build<'a>(&self, context: &MethodContext<'a>) -> Result<Recipe<'a>, Error> {
        if self.pushes {
            context.mixing.prepare_pushing()?;
        }
        let function = Some(self.method.start(context.mixing.mixer(self.pushes)));
        Ok(Recipe { function, pushes: self.pushes, ..Recipe::of(Unchanged) })
    }

    fn theory(&self, _: &Local) -> Theory {
        Theory::Unknown
    }
}

/// What a function adds to the work of an iteration on so many numbers.
pub(crate) fn work(numbers: usize) -> u64 {
    WORK_PER_CALL + WORK_PER_NUMBER * numbers as u64
}
