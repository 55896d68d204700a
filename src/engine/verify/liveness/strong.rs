//! Strong fairness, which is the emptiness problem of a Streett automaton.
//!
//! A strong group *starves* in a component if it has a move in some state of it, but none that stays inside. No
//! fair lap goes through such a state. So those states are left out, and the next round splits what is left into
//! components again. Each round is rid of a group, and a few rounds nearly always settle it.
//!
//! But to leave out one state may starve the group of its neighbour, and so on down a chain, with a round for each
//! link. So later rounds follow up the consequences at once, by [`Erosion`].

use super::runs::{Components, MoveGraph};
use super::subset::Subset;
use crate::engine::question::Meter;
use crate::engine::verify::Fair;
use crate::error::Result;
use crate::store::{Account, Adjacency, List, Node};

/// The rounds without erosion, which takes several times the memory of the moves.
const PLAIN_ROUNDS: usize = 2;

/// Each round looks for pockets with this many more moves than the last did.
const POCKET_GROWTH: usize = 8;

pub(super) struct StrongJudge {
    has_strong_groups: bool,
    round: usize,
    /// What this round has left of the components that it did not accept.
    survivors: List<Node>,
    /// The strong groups that move inside the component being judged.
    moving: Subset,
    /// The members of that component, if it is being eroded.
    members: Subset,
}

impl StrongJudge {
    pub(super) fn new(graph: &MoveGraph, meter: &Meter) -> Self {
        Self {
            has_strong_groups: graph.fairness.contains(&Fair::Strong(())),
            round: 0,
            survivors: List::new(&meter.budget),
            moving: Subset::new(&meter.budget),
            members: Subset::new(&meter.budget),
        }
    }

    /// Whether no strong group starves in this component. If one does, at least one member is left out of
    /// `components`, and the others are kept for the next round.
    pub(super) fn accepts(
        &mut self,
        components: &mut Components,
        members: &[Node],
        meter: &mut Meter,
    ) -> Result<bool> {
        if !self.has_strong_groups {
            return Ok(true);
        }
        let graph = components.graph;
        let is_strong = |&group: &u32| graph.fairness_of(group) == Fair::Strong(());
        self.moving.clear(meter)?;
        for (step, &node) in members.iter().enumerate() {
            meter.pace(step)?;
            let groups = components.moves_inside(node).map(|edge| graph.group(edge));
            for group in groups.filter(is_strong) {
                self.moving.insert(group, meter)?;
            }
        }

        let mut is_fair = true;
        for (step, &node) in members.iter().enumerate() {
            meter.pace(step)?;
            let groups = graph.moves(node).map(|edge| graph.group(edge));
            if groups.filter(is_strong).any(|group| !self.moving.contains(group)) {
                components.leave_out(node);
                is_fair = false;
            }
        }
        if is_fair {
            return Ok(true);
        }

        if self.round >= PLAIN_ROUNDS {
            self.members.clear(meter)?;
            for &node in members {
                self.members.insert(node, meter)?;
            }
            let erosion = Erosion::new(graph, &self.members, &self.moving, meter)?;
            erosion.run(components, members, POCKET_GROWTH * self.round, meter)?;
        }
        for (step, &node) in members.iter().enumerate() {
            meter.pace(step)?;
            if !components.is_left_out(node) {
                self.survivors.push(node)?;
            }
        }
        Ok(false)
    }

    /// Ends a round, and gives the nodes whose components the next must find and judge.
    pub(super) fn next_round(&mut self) -> List<Node> {
        self.round += 1;
        self.survivors.take()
    }
}

/// Wears a component down to its *core*, in time proportional to the moves that this takes from it.
///
/// A state leaves the core if a group starves in it, and is then left out for good. It also leaves as part of a
/// *pocket*: a few states from which no move leads to the rest of the core, or to which none leads from there. A
/// pocket is judged by itself in the next round. Either way each fair lap stays wholly in the core or wholly out
/// of it, so only the moves within the core keep a group from starving there.
///
/// Pockets are looked for from the states that have lost a move, much as by Henzinger and Telle (1996). Since the
/// rounds find ever larger ones, their number is within about the square root of the number of moves.
///
/// States and strong groups go by their positions in the judge's subsets here.
struct Erosion {
    /// The moves inside the component, each with its group if that is strong.
    forward: Adjacency<u32>,
    backward: Adjacency<u32>,
    /// For each strong group, the states in which it has a move, wherever that leads.
    enabling: Adjacency<()>,
    /// For each strong group, the number of its moves within the core.
    moves_left: List<u32>,
    is_in_core: List<bool>,
    /// The groups that have no move left, until their states have been left out.
    starving: List<u32>,
    suspects: List<Suspect>,
}

/// In place of the group of a move that is not strongly fair.
const NOT_STRONG: u32 = u32::MAX;

/// A state that may lie in a pocket, since it has lost a move.
#[derive(Clone, Copy)]
enum Suspect {
    LostExit(u32),
    LostEntrance(u32),
}

impl Erosion {
    fn new(
        graph: &MoveGraph,
        members: &Subset,
        groups: &Subset,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (state_count, group_count) = (members.items().len(), groups.items().len());
        let moves = || {
            let states = (0_u32..).zip(members.items());
            states.flat_map(|(from, &node)| graph.moves(node).map(move |edge| (from, edge)))
        };
        let inside = || {
            moves().filter_map(|(from, edge)| {
                let to = members.position(graph.target(edge))?;
                Some((from, to, groups.position(graph.group(edge)).unwrap_or(NOT_STRONG)))
            })
        };
        let enabled = || {
            moves().filter_map(|(from, edge)| Some((groups.position(graph.group(edge))?, from, ())))
        };
        let mut moves_left = List::filled(0, group_count, meter)?;
        for (step, (_, _, group)) in inside().enumerate() {
            meter.pace(step)?;
            if group != NOT_STRONG {
                moves_left[group as usize] += 1;
            }
        }
        let forward = Adjacency::of(state_count, inside, meter)?;
        Ok(Self {
            backward: forward.reversed(meter)?,
            forward,
            enabling: Adjacency::of(group_count, enabled, meter)?,
            moves_left,
            is_in_core: List::filled(true, state_count, meter)?,
            starving: List::new(&meter.budget),
            suspects: List::new(&meter.budget),
        })
    }

    /// Begins with the members that have been left out, and goes on until nothing starves in the core and it
    /// has no pocket with up to `pocket_moves` moves.
    fn run(
        mut self,
        components: &mut Components,
        members: &[Node],
        pocket_moves: usize,
        meter: &mut Meter,
    ) -> Result<()> {
        for (state, &node) in (0..).zip(members) {
            meter.tick()?;
            if components.is_left_out(node) {
                self.remove(state)?;
            }
        }
        let mut pocket = Subset::new(&meter.budget);
        loop {
            meter.tick()?;
            if let Some(group) = self.starving.pop() {
                for id in self.enabling.move_ids(group) {
                    meter.tick()?;
                    let (state, ()) = self.enabling.edge(id);
                    if self.is_in_core[state as usize] {
                        components.leave_out(members[state as usize]);
                        self.remove(state)?;
                    }
                }
            } else if let Some(suspect) = self.suspects.pop() {
                self.find_pocket(suspect, pocket_moves, &mut pocket, meter)?;
                pocket.items().iter().try_for_each(|&state| self.remove(state))?;
            } else {
                return Ok(());
            }
        }
    }

    /// Takes a state out of the core, with its moves in both directions.
    fn remove(&mut self, state: u32) -> Result<()> {
        let Self { forward, backward, moves_left, is_in_core, starving, suspects, .. } = self;
        let mut lose_move = |group: u32, suspect: Suspect| {
            if group != NOT_STRONG {
                moves_left[group as usize] -= 1;
                if moves_left[group as usize] == 0 {
                    starving.push(group)?;
                }
            }
            suspects.push(suspect)
        };
        for (to, group) in forward.moves(state).filter(|&(to, _)| is_in_core[to as usize]) {
            lose_move(group, Suspect::LostEntrance(to))?;
        }
        // Between the two loops, so that a move to the same state is lost just once.
        is_in_core[state as usize] = false;
        for (from, group) in backward.moves(state).filter(|&(from, _)| is_in_core[from as usize]) {
            lose_move(group, Suspect::LostExit(from))?;
        }
        Ok(())
    }

    /// Fills `pocket` with all that the suspect reaches in the core, or with all that reaches it. It is left empty
    /// if those states have more than `most_moves` moves.
    fn find_pocket(
        &self,
        suspect: Suspect,
        most_moves: usize,
        pocket: &mut Subset,
        meter: &mut Meter,
    ) -> Result<()> {
        let (moves, first) = match suspect {
            Suspect::LostExit(state) => (&self.forward, state),
            Suspect::LostEntrance(state) => (&self.backward, state),
        };
        pocket.clear(meter)?;
        if self.is_in_core[first as usize] {
            pocket.insert(first, meter)?;
        }
        let (mut head, mut move_count) = (0, 0);
        while let Some(&state) = pocket.items().get(head) {
            (head, move_count) = (head + 1, move_count + moves.move_ids(state).len());
            if move_count > most_moves {
                return pocket.clear(meter);
            }
            for (other, _) in moves.moves(state) {
                if self.is_in_core[other as usize] {
                    pocket.insert(other, meter)?;
                }
            }
        }
        Ok(())
    }
}
