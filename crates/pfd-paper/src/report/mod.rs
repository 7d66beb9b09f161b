//! The report that reproduces the paper.

mod coin;
mod stability;

use pfd_experiment::Metric;
use pfd_report::figure::{Axis, Figure, Guide, Panel, Point, Scale, Series};
use pfd_report::style::{Colour, Stroke, Style};
use pfd_report::{Block, Curves, Error, Report, Table};

use crate::claim::{Claim, Verdict};
use crate::experiments::{GREEDY, Setup};
use crate::reproduction::Reproduction;

const SOURCE: &str = "Li, Yau and Wai, “Multi-agent Performative Prediction with Greedy \
    Deployment and Consensus Seeking Agents”, NeurIPS 2022 (arXiv 2209.03811). The spam \
    experiment uses Spambase, by Hopkins, Reeber, Forman and Suermondt.";

const QUICK: &str = "This is a quick run, with fewer iterations and repeats. Claims that need \
    the full runs are measured but not judged.";

const CUT_OFF: &str = "cut off, at 1.01";

impl Reproduction {
    /// A row per claim, with what was measured and the verdict.
    pub fn table(&self) -> Table {
        let row = |claim: &Claim| {
            let measured = format!("{}. Needs {}.", claim.measured, claim.criterion);
            vec![claim.statement.clone(), measured, claim.verdict.to_string()]
        };
        Table {
            header: ["claim", "measured", "verdict"].map(String::from).into(),
            rows: self.claims.iter().map(row).collect(),
        }
    }

    /// The paper's claims with their verdicts, then its figures, each with its curves as CSV.
    pub fn report(&self) -> Result<Report, Error> {
        let claims = &self.claims;
        let mut blocks = vec![Block::Paragraph(SOURCE.to_owned())];
        blocks.extend(self.quick.then(|| Block::Paragraph(QUICK.to_owned())));
        blocks.extend([
            Block::Heading("Claims"),
            Block::Paragraph(self.tally()),
            Block::Prose { table: self.table(), classes: claims.iter().map(class).collect() },
            Block::Heading("Where the paper and the measurement differ"),
        ]);
        let differences = claims.iter().filter_map(|claim| claim.known_difference);
        blocks.extend(differences.map(|text| Block::Paragraph(text.to_owned())));
        blocks.extend([
            Block::Heading("Figure 2: Gaussian mean estimation"),
            Block::Figure(figure_2(self)),
            Block::Heading("Figure 3: spam classification"),
            Block::Figure(figure_3(self)),
            Block::Heading("Linear speed-up"),
            Block::Figure(speed_up(self)),
            Block::Heading("Ours: stable against optimal"),
            Block::Figure(coin::figure(&self.coins)),
            Block::Heading("Ours: a map of stability"),
            Block::Figure(stability::figure(&self.stability)),
            Block::Heading("Which settings are ours"),
            Block::Prose { table: setups(&self.setups()), classes: Vec::new() },
            Block::Heading("Experiment files"),
        ]);
        let files = self.results().map(|results| (&results.name, &results.experiment));
        blocks.extend(files.map(|(title, text)| Block::Listing { title, text }));
        let mut curves = Vec::new();
        for block in &blocks {
            if let Block::Figure(figure) = block {
                curves.push((format!("figures/{}.csv", figure.name), figure.csv()?));
            }
        }
        Ok(Report::new("Multi-agent performative prediction, reproduced", &blocks)?
            .with_files(curves))
    }
}

fn class(claim: &Claim) -> &'static str {
    match claim.verdict {
        Verdict::Holds => "holds",
        Verdict::Fails => "fails",
        Verdict::Differs => "differs",
        Verdict::NotJudged => "not-judged",
    }
}

fn setups(setups: &[Setup]) -> Table {
    let row =
        |setup: &Setup| [setup.name, setup.from_paper, setup.ours, &setup.size].map(String::from);
    Table {
        header: ["experiment", "from the paper", "ours", "run here"].map(String::from).into(),
        rows: setups.iter().map(|setup| row(setup).into()).collect(),
    }
}

fn figure_2(reproduction: &Reproduction) -> Figure {
    let shown = [Metric::Gap, Metric::ConsensusError, Metric::Risk];
    let curves = Curves::of(&reproduction.gaussian);
    let [mut gap, mut consensus, mut risk] = shown.map(|metric| curves.panel(metric));
    // Divergence is what this figure is to show, so it stays within the frame.
    for series in consensus.series.iter_mut().chain(&mut risk.series) {
        series.may_overflow = false;
    }
    risk.y.scale = Scale::Log;
    gap.guides.extend(rate(Metric::Gap, &gap.series));
    // Only the first case settles, so the rate is promised of it alone.
    let settling = consensus.series.get(..1).unwrap_or_default();
    consensus.guides.extend(rate(Metric::ConsensusError, settling));
    let style = Style::nth(reproduction.gaussian.cases.len());
    // The simulated curve, then the exact one, in the colour that follows the ring's.
    let mut alone = Curves::of(&reproduction.cut_off).panel(Metric::Risk).series.into_iter();
    if let Some(simulated) = alone.next() {
        risk.add(CUT_OFF, Series { style, ..simulated });
    }
    let exact_style = Style::new(style.colour, Stroke::Beaded);
    let label = format!("{CUT_OFF}, exact expectation");
    risk.series.extend(alone.map(|exact| Series {
        label: label.clone(),
        style: exact_style,
        ..exact
    }));
    let about = "DSGD-GD on a ring of 25, at four average sensitivities. Above 1 no stable point \
        attracts, so only 0.9 has a gap. The agent that is cut off has sensitivity 1.01 and \
        learns alone.";
    figure("figure-2", about, &shown, vec![gap, consensus, risk])
}

fn figure_3(reproduction: &Reproduction) -> Figure {
    let shown = [Metric::SquaredGradientNorm, Metric::ConsensusError, Metric::TestAccuracy];
    let curves = Curves::of(&reproduction.spam);
    let panels = shown.map(|metric| match metric == Metric::TestAccuracy {
        true => curves.panel(metric),
        false => with_rate(metric, curves.panel_of(metric, |name| name == GREEDY)),
    });
    let about = "25 servers on a ring learn one spam filter while their users adapt to it. The \
        first two panels show DSGD-GD; plain DSGD trains as if nobody reacted.";
    figure("figure-3", about, &shown, panels.into())
}

fn speed_up(reproduction: &Reproduction) -> Figure {
    let gap = with_rate(Metric::Gap, Curves::of(&reproduction.speed_up).panel(Metric::Gap));

    let measured = reproduction.speed_ups();
    let most = measured.iter().map(|&(agents, _)| agents).fold(1.0, f64::max);
    let mut ratio =
        Panel::new(Axis::new("agents", Scale::Linear), Axis::new("speed-up", Scale::Linear));
    let (from, to) = (Point::new(1.0, 1.0), Point::new(most, most));
    ratio.guides.push(Guide { label: "linear".to_owned(), from, to });
    ratio.add(
        "one agent's final gap over the ring's",
        Series::through(measured, Colour::nth(0), Stroke::Markers),
    );

    let about = "The Gaussian problem at sensitivity 0.9, on rings of three sizes. Once the \
        start and the network's share have died away, the gap falls as 1/n. The speed-up is a \
        ratio of two noisy means, so expect it to scatter.";
    figure("speed-up", about, &[Metric::Gap], vec![gap, ratio])
}

/// The rate at which Theorem 1 has a metric fall under steps a₀/(a₁ + t), just above `series`.
fn rate(metric: &Metric, series: &[Series]) -> Option<Guide> {
    match metric.name() {
        "gap" | "squared_gradient_norm" => Guide::decay("1/t", 1, series),
        "consensus_error" => Guide::decay("1/t²", 2, series),
        _ => None,
    }
}

fn with_rate(metric: &Metric, mut panel: Panel) -> Panel {
    panel.guides.extend(rate(metric, &panel.series));
    panel
}

fn figure(name: &str, about: &str, shown: &[&Metric], panels: Vec<Panel>) -> Figure {
    let caption = format!("{about} {}", Curves::caption(shown, &panels));
    Figure { name: name.to_owned(), caption, panels }
}
