//! Where averaging over a directed network leads.
//!
//! θ ← Rθ keeps Σπᵢθᵢ, so small steps follow the flow of the problem that weighs agent i by πᵢ. The
//! algorithms that average are judged on that problem, and all others on the problem as it is.

use serde::{Deserialize, Serialize};

use super::weighted::Weighted;
use crate::analysis::MOST_LISTED;
use crate::{Analysis, Caveat, Depth, Setting, Subject};

/// The problem as a directed network weighs it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skew {
    /// π, for the first thousand agents.
    pub weights: Vec<f64>,
    /// The least and the greatest nπᵢ, which is 1 for a fair share.
    pub influence: [f64; 2],
    /// ε_avg under π.
    pub sensitivity: f64,
    /// Its stable point, if one attracts.
    pub stable_point: Option<Vec<f64>>,
    /// Whether greedy deployment with small steps converges on it.
    pub greedy_converges: Option<bool>,
}

/// The setting without the algorithms whose limit its network skews.
pub(crate) fn without_skewed<'a>(setting: &Setting<'a>) -> Setting<'a> {
    let mut rest = setting.clone();
    rest.algorithms.retain(|algorithm| !setting.skews(algorithm));
    rest
}

/// Adds those algorithms, and the steps of DSGD-GD, to the `analysis` of all others.
pub(crate) fn analyze_skewed(
    subject: &Subject,
    setting: &Setting,
    depth: Depth,
    analysis: &mut Analysis,
) {
    let Some(mixing) = setting.averaging.filter(|mixing| mixing.skews()) else { return };
    let influence = &mixing.influence;
    let problem = Weighted::new(subject.problem, influence);
    let weighted = Subject {
        problem: &problem,
        unweighted: Some(subject.problem),
        reacting: None,
        ..subject.clone()
    };
    let mut own = setting.clone();
    own.algorithms.retain(|algorithm| setting.skews(algorithm));
    let Some(skewed) = crate::judge::analyze_alike(&weighted, &[own], depth).pop() else { return };

    let mut verdicts =
        [std::mem::take(&mut analysis.algorithms), skewed.algorithms].map(Vec::into_iter);
    for is_skewed in setting.algorithms.iter().map(|algorithm| setting.skews(algorithm)) {
        let Some(mut verdict) = verdicts[usize::from(is_skewed)].next() else { continue };
        if is_skewed {
            verdict.caveats.push(Caveat::Skewed);
            if mixing.influence_is_estimate {
                verdict.withdraw();
            }
        }
        analysis.algorithms.push(verdict);
    }
    analysis.suggested_step = skewed.suggested_step;
    analysis.critical_step = skewed.critical_step;

    let share =
        |agent: usize| influence[agent] * subject.agent_weights.map_or(1.0, |all| all[agent]);
    let (each, agents) = (subject.sensitivities.each(), 0..influence.len());
    analysis.skew = (!mixing.influence_is_estimate).then(|| Skew {
        weights: influence.iter().take(MOST_LISTED).map(|own| own / each.len() as f64).collect(),
        influence: [f64::min, f64::max].map(|end| influence.iter().copied().fold(1.0, end)),
        sensitivity: agents.clone().map(|i| share(i) * each[i]).sum::<f64>()
            / agents.map(share).sum::<f64>(),
        stable_point: skewed.stable_point,
        greedy_converges: skewed.greedy_converges,
    });
}
