//! The report that reproduces the paper.

mod coin;
mod stability;

use pfd_experiment::Metric;
use pfd_experiment::paper::{self, Claim, Reproduction, Setup, Verdict};

use crate::curves::Curves;
use crate::figure::{Axis, Figure, Guide, Panel, Point, Scale, Series};
use crate::page::Block;
use crate::repeats::{LINES_AND_BANDS, Repeats};
use crate::style::{Colour, Stroke, Style};
use crate::{Error, Report, Table, exact, metrics};

const SOURCE: &str = "Li, Yau and Wai, “Multi-agent Performative Prediction with Greedy \
    Deployment and Consensus Seeking Agents”, NeurIPS 2022 (arXiv 2209.03811). The spam \
    experiment uses Spambase, by Hopkins, Reeber, Forman and Suermondt.";

const QUICK: &str = "This is a quick run, with fewer iterations and repeats. Claims that need \
    the full runs are measured but not judged.";

impl Report {
    /// The paper's claims with their verdicts, then its figures.
    pub fn of_paper(reproduction: &Reproduction) -> Result<Self, Error> {
        let claims = &reproduction.claims;
        let mut blocks = vec![Block::Paragraph(SOURCE.to_owned())];
        blocks.extend(reproduction.quick.then(|| Block::Paragraph(QUICK.to_owned())));
        blocks.extend([
            Block::Heading("Claims"),
            Block::Paragraph(reproduction.tally()),
            Block::Prose {
                table: Table::of_claims(claims),
                classes: claims.iter().map(class).collect(),
            },
            Block::Heading("Where the paper and the measurement differ"),
        ]);
        let differences = claims.iter().filter_map(|claim| claim.known_difference);
        blocks.extend(differences.map(|text| Block::Paragraph(text.to_owned())));
        blocks.extend([
            Block::Heading("Figure 2: Gaussian mean estimation"),
            Block::Figure(figure_2(reproduction)),
            Block::Heading("Figure 3: spam classification"),
            Block::Figure(figure_3(reproduction)),
            Block::Heading("Linear speed-up"),
            Block::Figure(speed_up(reproduction)),
            Block::Heading("Ours: stable against optimal"),
            Block::Figure(coin::figure(&reproduction.coins)),
            Block::Heading("Ours: a map of stability"),
            Block::Figure(stability::figure(&reproduction.stability)),
            Block::Heading("Which settings are ours"),
            Block::Prose { table: setups(&reproduction.setups()), classes: Vec::new() },
            Block::Heading("Experiment files"),
        ]);
        let files = reproduction.results().map(|results| (&results.name, &results.experiment));
        blocks.extend(files.map(|(title, text)| Block::Listing { title, text }));
        Self::new("Multi-agent performative prediction, reproduced", &blocks)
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
    gap.guides.extend(metrics::rate(Metric::Gap, &gap.series));
    // Only the first case settles, so the rate is promised of it alone.
    let settling = consensus.series.get(..1).unwrap_or_default();
    consensus.guides.extend(metrics::rate(Metric::ConsensusError, settling));
    let style = Style::nth(reproduction.gaussian.cases.len());
    for case in &reproduction.cut_off.cases {
        for repeats in Repeats::of(case) {
            let simulated = repeats.series(Metric::Risk, style);
            let expected = exact::series(case, repeats.algorithm(), Metric::Risk, &simulated);
            risk.add("cut off, at 1.01", simulated);
            risk.series.extend(expected);
        }
    }
    let about = "DSGD-GD on a ring of 25, at four average sensitivities. Above 1 no stable point \
        attracts, so only 0.9 has a gap. The agent that is cut off has sensitivity 1.01 and \
        learns alone.";
    figure("figure-2", about, &shown, vec![gap, consensus, risk])
}

fn figure_3(reproduction: &Reproduction) -> Figure {
    let shown = [Metric::SquaredGradientNorm, Metric::ConsensusError, Metric::TestAccuracy];
    let curves = Curves::of(&reproduction.spam);
    let panels = shown.map(|metric| match metric {
        Metric::TestAccuracy => curves.panel(metric),
        _ => with_rate(metric, curves.panel_of(metric, |name| name == paper::GREEDY)),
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
        series(measured, Colour::nth(0), Stroke::Markers),
    );

    let about = "The Gaussian problem at sensitivity 0.9, on rings of three sizes. Once the \
        start and the network's share have died away, the gap falls as 1/n. The speed-up is a \
        ratio of two noisy means, so expect it to scatter.";
    figure("speed-up", about, &[Metric::Gap], vec![gap, ratio])
}

fn series(points: impl IntoIterator<Item = (f64, f64)>, colour: Colour, stroke: Stroke) -> Series {
    let points = points.into_iter().map(|(x, y)| Point::new(x, y));
    Series::new(points.collect(), Style { colour, stroke })
}

fn with_rate(metric: Metric, mut panel: Panel) -> Panel {
    panel.guides.extend(metrics::rate(metric, &panel.series));
    panel
}

fn figure(name: &str, about: &str, shown: &[Metric], panels: Vec<Panel>) -> Figure {
    let definitions = shown.iter().map(|&metric| metrics::definition(metric));
    let lines = [about, LINES_AND_BANDS]
        .into_iter()
        .chain(exact::is_in(&panels).then_some(exact::EXPLANATION));
    let caption: Vec<&str> = lines.chain(definitions).collect();
    Figure { name: name.to_owned(), caption: caption.join(" "), panels }
}
