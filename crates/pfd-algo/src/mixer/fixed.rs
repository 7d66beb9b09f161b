//! Mixing with one sparse W.
//!
//! Consecutive agents whose neighbours lie at the same offsets, with the same weights, form a
//! stencil. Over a stencil, mixing is a weighted sum of shifted slices, whatever the dimension. A
//! ring is three stencils; on an irregular graph each agent is its own.

use std::ops::Range;
use std::sync::Arc;

use pfd_core::Rows;
use pfd_core::kernel::{Descent, PaddedMut, Ring};
use pfd_core::simd::{self, Simd, Wide, WithSimd};
use pfd_graph::Weights;
use rayon::iter::ParallelIterator;

use super::remote::Partial;
use super::{Communicator, Mixer, Remote, Share};
use crate::Round;
use crate::blocks::Blocks;

/// The registers that are summed in one turn of the loop.
const GROUP: usize = 6;

/// The same W in every round, at a cost of O(edges·d). Clones share the weights.
#[derive(Clone, Debug)]
pub struct Fixed {
    stencils: Arc<Vec<Stencil>>,
    taps: Arc<Vec<Tap>>,
    ring: Option<Ring>,
    messages: u64,
    threads: usize,
}

#[derive(Clone, Debug)]
struct Stencil {
    rows: Range<usize>,
    taps: Range<usize>,
}

/// Row i takes `weight` of row i + `offset`, of the own values or of the ghosts.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Tap {
    offset: i32,
    is_ghost: bool,
    weight: f64,
}

/// The weights and the neighbours' taps of a row that has two neighbours who weigh the same.
#[inline(always)]
fn as_ring(taps: &[Tap]) -> Option<(Ring, [&Tap; 3])> {
    let is_own = |tap: &Tap| tap.offset == 0 && !tap.is_ghost;
    let [own, left, right] = match taps {
        [own, left, right] | [left, own, right] | [left, right, own] if is_own(own) => {
            [own, left, right]
        }
        _ => return None,
    };
    (left.weight == right.weight)
        .then_some((Ring { own: own.weight, each: left.weight }, [own, left, right]))
}

impl Fixed {
    /// Lays `weights` out for mixing.
    pub fn new(weights: &Weights) -> Self {
        let mixer = Self::of_part(weights, &Share::Consecutive(0..weights.agents()), &[]);
        Self { ring: mixer.as_whole_ring(), ..mixer }
    }

    fn as_whole_ring(&self) -> Option<Ring> {
        let of_stencil = |Stencil { rows, taps }: &Stencil| {
            let (ring, [_, a, b]) = as_ring(&self.taps[taps.clone()])?;
            let found = [a, b].map(|tap| rows.start.wrapping_add_signed(tap.offset as isize));
            let [left, right] = Ring::neighbors(rows.start, self.agents());
            (found == [left, right] || found == [right, left]).then_some(ring)
        };
        let ring = of_stencil(self.stencils.first()?)?;
        // A kernel's bound on θ holds only if mixing is an average.
        let is_mean =
            ring.own >= 0.0 && ring.each >= 0.0 && ring.own + 2.0 * ring.each < 1.0 + 1e-12;
        (is_mean && self.stencils.iter().all(|stencil| of_stencil(stencil) == Some(ring)))
            .then_some(ring)
    }

    /// The part of it that the communicator's process holds.
    pub fn remote<'a>(weights: &Weights, communicator: &'a dyn Communicator) -> Remote<'a, Self> {
        let own = communicator.share(weights.agents());
        let links = own.iter().flat_map(|i| weights.row(i).0.iter().map(move |&j| (i, j as usize)));
        // Two processes must agree on the rows that they swap, so an arc counts at both of its ends.
        let sent = weights.is_directed().then(|| weights.arcs()).into_iter().flatten();
        Remote::new(
            weights.agents(),
            communicator,
            links.chain(sent).filter(|(i, j)| own.contains(i) && !own.contains(j)),
            |ghosts| Self::of_part(weights, &own, ghosts),
        )
    }

    fn of_part(weights: &Weights, own: &Share, ghosts: &[usize]) -> Self {
        let (mut stencils, mut taps, mut messages) = (Vec::<Stencil>::new(), Vec::new(), 0);
        for (row, agent) in own.iter().enumerate() {
            let (columns, values) = weights.row(agent);
            let tap = |(&j, &weight): (&u32, &f64)| {
                let (j, is_ghost) = (j as usize, !own.contains(&(j as usize)));
                let source = if is_ghost {
                    ghosts.partition_point(|&ghost| ghost < j)
                } else {
                    own.rows_before(j)
                };
                Tap { offset: source as i32 - row as i32, is_ghost, weight }
            };
            let own_taps = columns.iter().zip(values).map(tap);
            match stencils.last_mut() {
                Some(last) if own_taps.clone().eq(taps[last.taps.clone()].iter().copied()) => {
                    last.rows.end += 1
                }
                _ => {
                    stencils.push(Stencil {
                        rows: row..row + 1,
                        taps: taps.len()..taps.len() + columns.len(),
                    });
                    taps.extend(own_taps);
                }
            }
            messages += columns.len() as u64 - 1;
        }
        Self { stencils: stencils.into(), taps: taps.into(), ring: None, messages, threads: 1 }
    }
}

impl Mixer for Fixed {
    fn agents(&self) -> usize {
        self.stencils.last().map_or(0, |last| last.rows.end)
    }

    fn begin(&mut self, round: &Round) {
        self.threads = round.threads;
    }

    fn messages(&self) -> u64 {
        self.messages
    }

    fn ring(&self) -> Option<Ring> {
        self.ring
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        self.mix_part(values, values, step, out);
    }
}

impl Partial for Fixed {
    #[inline]
    fn mix_part(&mut self, values: &Rows, ghosts: &Rows, step: f64, out: &mut Rows) {
        let (mixer, sources) = (&*self, [values, ghosts]);
        match Blocks::of(out, self.threads, 1) {
            None => simd::dispatch(Mix {
                mixer,
                sources,
                step,
                rows: 0..values.len(),
                out: out.padded_mut(),
            }),
            Some(blocks) => blocks
                .of_mut(out)
                .for_each(|(rows, out)| simd::dispatch(Mix { mixer, sources, step, rows, out })),
        }
    }
}

struct Mix<'a> {
    mixer: &'a Fixed,
    /// The own values, and the ghosts.
    sources: [&'a Rows; 2],
    step: f64,
    rows: Range<usize>,
    /// The output of `rows` only, with its padding.
    out: &'a mut [f64],
}

impl WithSimd for Mix<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mixer, sources, step, rows, out } = self;
        let (stride, sources) = (sources[0].stride(), sources.map(Rows::padded));
        let first = if rows.start == 0 {
            0
        } else {
            mixer.stencils.partition_point(|stencil| stencil.rows.end <= rows.start)
        };
        for stencil in
            mixer.stencils[first..].iter().take_while(|stencil| stencil.rows.start < rows.end)
        {
            let start = stencil.rows.start.max(rows.start) * stride;
            let len = stencil.rows.end.min(rows.end) * stride - start;
            let term = |tap: &Tap| {
                let from = start.wrapping_add_signed(tap.offset as isize * stride as isize);
                (&sources[usize::from(tap.is_ghost)][from..][..len], tap.weight)
            };
            let out = &mut out[start - rows.start * stride..][..len];
            let taps = &mixer.taps[stencil.taps.clone()];
            if let Some((ring, [own, left, right])) = as_ring(taps) {
                Descent { ring, step }.apply(simd, [term(own).0, term(left).0, term(right).0], out);
                continue;
            }
            match taps {
                // With a known number of taps, their slices and weights stay in registers.
                [a, b, c, d, e] => sum(
                    simd,
                    [term(a), term(b), term(c), term(d), term(e)].iter().copied(),
                    step,
                    out,
                ),
                taps => sum(simd, taps.iter().map(term), step, out),
            }
        }
    }
}

/// out ← Σ weight·values − step·out over the `terms`, with the same bits at any length.
#[inline(always)]
fn sum<'a, S: Simd>(
    simd: S,
    terms: impl Iterator<Item = (&'a [f64], f64)> + Clone,
    step: f64,
    out: &mut [f64],
) {
    let Some(last) = out.len().checked_sub(S::F64_LANES) else {
        for (at, out) in out.iter_mut().enumerate() {
            *out *= -step;
            for (values, weight) in terms.clone() {
                *out = values[at].mul_add(weight, *out);
            }
        }
        return;
    };
    // A last register that overlaps the one before it is read before that is overwritten.
    let mut end = None;
    if !last.is_multiple_of(S::F64_LANES) {
        end = Some(registers::<S, 1>(simd, terms.clone(), step, out, last));
    }
    let mut at = 0;
    while at + GROUP * S::F64_LANES <= out.len() {
        let sums: [_; GROUP] = registers(simd, terms.clone(), step, out, at);
        let out = &mut out[at..at + GROUP * S::F64_LANES];
        for k in 0..GROUP {
            sums[k].store(&mut out[k * S::F64_LANES..]);
        }
        at += GROUP * S::F64_LANES;
    }
    while at <= last {
        let [sum] = registers(simd, terms.clone(), step, out, at);
        sum.store(&mut out[at..]);
        at += S::F64_LANES;
    }
    if let Some([end]) = end {
        end.store(&mut out[last..]);
    }
}

/// `N` registers of the sum, from `at` on.
#[inline(always)]
fn registers<'a, S: Simd, const N: usize>(
    simd: S,
    terms: impl Iterator<Item = (&'a [f64], f64)>,
    step: f64,
    out: &[f64],
    at: usize,
) -> [Wide<S>; N] {
    let span = at..at + N * S::F64_LANES;
    let mut sums = [Wide::splat(simd, 0.0); N];
    let out = &out[span.clone()];
    for k in 0..N {
        sums[k] = Wide::load(simd, &out[k * S::F64_LANES..]) * -step;
    }
    for (values, weight) in terms {
        let (values, weight) = (&values[span.clone()], Wide::splat(simd, weight));
        for k in 0..N {
            sums[k] = Wide::load(simd, &values[k * S::F64_LANES..]).mul_add(weight, sums[k]);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use pfd_core::on_every_simd_level;
    use pfd_core::random::{Key, normal};
    use pfd_graph::{Network, Rule, Topology};

    use super::*;

    #[test]
    fn equals_the_dense_product_at_every_dimension() {
        let mut stream = Key::new(1, 0).stream(0);
        let topologies = [
            Topology::Ring,
            Topology::Path,
            Topology::Star,
            Topology::Complete,
            Topology::Grid,
            Topology::Torus,
        ];
        for (topology, agents) in
            topologies.into_iter().flat_map(|topology| [1, 4, 25, 144].map(|n| (topology, n)))
        {
            let weights =
                Weights::new(&Network::new(topology, agents).unwrap(), Rule::Metropolis).unwrap();
            let (mixer, dense) = (&Fixed::new(&weights), weights.to_dense());
            for d in if agents < 100 { 1..=70 } else { 1..=2 } {
                let [values, direction] =
                    &[(); 2].map(|()| Rows::from_fn(agents, d, |_, _| normal(&mut stream)));
                let expected = Rows::from_fn(agents, d, |i, k| {
                    (0..agents).map(|j| dense[(i, j)] * values[j][k]).sum::<f64>()
                        - 0.3 * direction[i][k]
                });
                on_every_simd_level!(|simd| {
                    let mut out = direction.clone();
                    Simd::vectorize(
                        simd,
                        Mix {
                            mixer,
                            sources: [values; 2],
                            step: 0.3,
                            rows: 0..agents,
                            out: out.padded_mut(),
                        },
                    );
                    assert!(
                        pfd_core::vector::squared_distance(out.padded(), expected.padded()) < 1e-26
                    );
                });
            }
        }
    }
}
