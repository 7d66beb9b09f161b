//! What a user should hear of a case's users and agents, in sentences.

use crate::{Analysis, Movement, Skew};

/// The labels that a sentence spells out.
const MOST_LABELS: usize = 5;

/// The sets of collinear features that a sentence spells out, and the features of each.
const MOST_COLLINEAR: usize = 12;

const UNUSED_SPREAD: &str =
    "`response.spread` is not used, since `response.sensitivity` gives each agent its own by name.";

impl Movement {
    fn sentence(&self, sensitivity: f64) -> String {
        let Self { label, wanted, reacting, .. } = self;
        let any_of = |labels: &[String]| {
            let shown = labels.iter().take(MOST_LABELS).map(|value| format!("`{label} = {value}`"));
            let rest = labels.len().saturating_sub(MOST_LABELS);
            Vec::from_iter(shown.chain((rest > 0).then(|| format!("{rest} more")))).join(" or ")
        };
        let users = match reacting.is_empty() {
            true => "Users".to_owned(),
            false => format!("Users with {}", any_of(reacting)),
        };
        let kind = self.kind.as_deref().unwrap_or("shift");
        let without_moves = match kind {
            "self-fulfilling" => Some(format!(
                "{users} keep their features, and their `{label}` follows the prediction."
            )),
            "self-negating" => Some(format!(
                "{users} keep their features, and their `{label}` goes against the prediction."
            )),
            "retention" => Some(format!("{users} leave the more often, the greater their loss.")),
            _ => None,
        };
        if let Some(sentence) = without_moves {
            if sensitivity > 0.0 {
                sentence
            } else {
                "Nobody reacts, since every agent's sensitivity is 0.".into()
            }
        } else if self.movable_features == 0 {
            "Nothing can move, since no column is movable; name some in `response.movable`.".into()
        } else if sensitivity == 0.0 && !self.has_base {
            "Nothing moves, since every agent's sensitivity is 0.".into()
        } else if wanted.is_empty() {
            let verb = if self.raises_score { "raise" } else { "lower" };
            format!("Users move so as to {verb} the predicted `{label}`.")
        } else {
            let how = match kind {
                "threshold" => "move just far enough, if they can, to be given",
                "resample" => {
                    "take another user's movable features, the more often the less likely they are to be given"
                }
                _ => "move so as to be given",
            };
            format!("{users} {how} {}.", any_of(wanted))
        }
    }

    fn estimates(&self) -> Option<String> {
        let figures = self.from_sampled_partners.join(" and ");
        (!figures.is_empty()).then(|| {
            format!(
                "Each row is paired with a fixed sample of other users, so {figures} are estimates."
            )
        })
    }
}

impl Skew {
    fn sentence(&self) -> String {
        let fate = match self.greedy_converges {
            Some(false) => "and under those weights it diverges",
            _ => "and so misses the stable point unless they are alike",
        };
        let [least, most] = self.influence;
        format!(
            "On this directed network DSGD-GD counts the agents unequally, from {least:.2} to \
             {most:.2} times a fair share, {fate}. `push-sum` and `push-diging` count them equally."
        )
    }
}

fn collinear(sets: &[Vec<String>]) -> String {
    fn shortened(all: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
        let rest = all.len().saturating_sub(MOST_COLLINEAR);
        let more = (rest > 0).then(|| format!("and {rest} more"));
        Vec::from_iter(all.take(MOST_COLLINEAR).chain(more)).join(separator)
    }
    let of_set = |set: &Vec<String>| match &set[..] {
        [only] => format!("`{only}`, which is constant"),
        _ => shortened(set.iter().map(|name| format!("`{name}`")), ", "),
    };
    format!(
        "Users can move columns that are collinear: {}. That alone can keep training from \
         converging. Leave them out of `response.movable`, or one of each set out of the table \
         with `problem.drop`.",
        shortened(sets.iter().map(of_set), "; ")
    )
}

impl Analysis {
    /// Which way users move, and what else the settings come to that their author may not expect.
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            self.movement.as_ref().map(|movement| movement.sentence(self.sensitivity)),
            self.movement.as_ref().and_then(Movement::estimates),
            self.stable_point_residual.map(|residual| {
                format!(
                    "A user either moves or stays, so g jumps and need have no exact root: at the stable \
                     point ‖g‖ is {residual:.1e}. Margins, radii and steps take the jumps as spread out."
                )
            }),
            self.unequal_shards.map(|[fewest, most]| {
                format!(
                    "The shards are unequal, from {fewest} to {most} rows, and every agent weighs \
                     the same; with `problem.agent_weights = \"rows\"` every row does."
                )
            }),
            (!self.collinear_features.is_empty()).then(|| collinear(&self.collinear_features)),
            self.skew.as_ref().map(Skew::sentence),
            self.spread_is_unused.then(|| UNUSED_SPREAD.to_owned()),
        ];
        notes.into_iter().flatten().collect()
    }

    /// The [`Self::notes`] of all cases, each once. One that holds only in some says so.
    pub fn notes_of<'a>(cases: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let (mut counts, mut total) = (indexmap::IndexMap::<String, usize>::new(), 0);
        for case in cases {
            total += 1;
            case.notes().into_iter().for_each(|note| *counts.entry(note).or_default() += 1);
        }
        let scoped = |(note, count)| match count == total {
            true => note,
            false => format!("In {count} of {total} cases: {note}"),
        };
        counts.into_iter().map(scoped).collect()
    }
}
