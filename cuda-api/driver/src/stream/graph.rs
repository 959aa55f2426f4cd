//! Operations with dependencies, to be run many times: runs of short ones are recorded once, and replayed.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use ptx_to_spirv::Addressing;
use vk_backend::{LaneId, Patience, Recorder, Recording};

use super::queue::Work;
use super::{Operation, Stream, StreamOptions};
use crate::Result;
use crate::context::Context;
use crate::event::Event;
use crate::kernel::{PreparedLaunch, Workspace};
use crate::memory::{Allocation, MemoryKind};
use crate::transfer::{DeviceTransfer, Route, WordInMemory};

/// Longer launches gain nothing from being recorded, and must go on being timed for the watchdog's sake.
const LONGEST_RECORDED_LAUNCH: Duration = Duration::from_millis(1);
/// A recording can't be split between submissions.
const LONGEST_RECORDING: Duration = Duration::from_millis(10);
/// What any command is taken to add to a recording.
const COMMAND_TIME: Duration = Duration::from_micros(2);
/// The sets of recordings that a graph keeps, for the lanes that it was last launched on.
const MOST_PLANS: usize = 4;

/// One operation of a graph, or just a meeting of edges.
pub struct GraphNode {
    /// What to do, and in which context if it matters.
    pub work: Option<(Operation, Option<Context>)>,
    /// The places of the nodes that it follows, which come before it in the list.
    pub after: Vec<usize>,
}

/// Nodes in the order in which a stream runs them.
pub struct Graph {
    steps: Vec<Step>,
    plans: Vec<Plan>,
    /// A graph that is replaced after each launch is not worth recording.
    has_run: bool,
}

struct Step {
    operation: Operation,
    context: Option<Context>,
    rank: Rank,
}

/// Where a node goes in the order. Nodes of equal rank don't depend on each other, and a node that can hold
/// the stream up comes after all the work that can run without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The most holding nodes on any path to it.
    holds_before: u32,
    holds: bool,
    /// The most operations on any path to it.
    depth: u32,
}

/// How the steps are enqueued in one setting.
struct Plan {
    setting: Setting,
    stages: Vec<Stage>,
    /// No kernel was left out of the recordings just because it has not been timed yet.
    is_final: bool,
}

/// All that recordings depend on, besides the steps.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Setting {
    context: u64,
    lane: LaneId,
    addressing: Addressing,
    stack_bytes: Option<u32>,
    packed_textures: bool,
}

enum Stage {
    Recorded(Arc<Recording>),
    Enqueued(Range<usize>),
}

enum Command {
    Launch(PreparedLaunch, Duration),
    Transfer(DeviceTransfer),
}

/// Why a step is not recorded.
#[derive(PartialEq, Eq)]
enum Unfit {
    ForEver,
    UntilTimed,
}

impl Operation {
    /// Fails as enqueuing it in this context would, and compiles what it needs.
    pub fn check(&self, context: &Context) -> Result<()> {
        let gpu = context.gpu();
        context.check()?;
        match self {
            Self::Launch(launch) => launch.prepare(context.core(), &gpu.first_workspace()).map(drop),
            Self::Copy(transfer) => transfer.route(context).map(drop),
            Self::Fill(fill) => fill.route(context).map(drop),
            Self::WriteValue { pointer, value } | Self::WaitValue { pointer, value, .. } => {
                WordInMemory::at(gpu, *pointer, value.bytes()).map(drop)
            }
            Self::HostFunction(_) | Self::Record(_) | Self::Wait(_) => Ok(()),
        }
    }

    fn can_hold(&self) -> bool {
        matches!(self, Self::HostFunction(_) | Self::Wait(_) | Self::WaitValue { .. })
    }
}

fn ranks(nodes: &[GraphNode]) -> Vec<Rank> {
    let mut ranks: Vec<Rank> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let holds = node.work.as_ref().is_some_and(|(operation, _)| operation.can_hold());
        let mut rank = Rank { holds, ..Rank::default() };
        for &place in &node.after {
            let before = ranks[place];
            rank.holds_before = rank.holds_before.max(before.holds_before + u32::from(before.holds));
            rank.depth = rank.depth.max(before.depth + u32::from(nodes[place].work.is_some()));
        }
        ranks.push(rank);
    }
    ranks
}

impl Graph {
    pub fn new(nodes: Vec<GraphNode>) -> Self {
        let ranked = ranks(&nodes).into_iter().zip(nodes);
        let mut steps: Vec<_> = ranked
            .filter_map(|(rank, node)| {
                node.work.map(|(operation, context)| Step { operation, context, rank })
            })
            .collect();
        steps.sort_by_key(|step| step.rank);
        Self { steps, plans: Vec::new(), has_run: false }
    }

    /// Makes the recordings that launches on this stream will use.
    pub fn upload(&mut self, stream: &Stream) -> Result<()> {
        let core = stream.context.core();
        core.check()?;
        self.has_run = true;
        let setting = Setting {
            context: core.id,
            lane: stream.member.queue.workspace.lane,
            addressing: core.gpu.addressing(),
            stack_bytes: core.stack_bytes(),
            packed_textures: core.gpu.has_packed_textures(),
        };
        let known = self.plans.iter().position(|plan| plan.setting == setting);
        let plan = match known.map(|place| self.plans.remove(place)) {
            Some(plan) if plan.is_final => plan,
            _ => Plan::new(&self.steps, stream, setting)?,
        };
        self.plans.insert(0, plan);
        self.plans.truncate(MOST_PLANS);
        Ok(())
    }

    /// Adds all of its operations to the stream.
    ///
    /// # Safety
    /// As for [`Stream::enqueue`], for each of them.
    pub unsafe fn launch(&mut self, stream: &Stream) -> Result<()> {
        // SAFETY: the caller's promise.
        let enqueue = |steps: &[Step]| steps.iter().try_for_each(|step| unsafe { step.enqueue(stream) });
        let first = !std::mem::replace(&mut self.has_run, true);
        // Blocking launches are for finding the kernel that fails, so they go one by one.
        if first || stream.context.device().config.launch_blocking {
            return enqueue(&self.steps);
        }
        self.upload(stream)?;
        self.plans[0].stages.iter().try_for_each(|stage| match stage {
            Stage::Recorded(recording) => stream.push(Work::Replay(recording.clone())),
            Stage::Enqueued(places) => enqueue(&self.steps[places.clone()]),
        })
    }
}

impl Step {
    fn foreign_context(&self, stream: &Stream) -> Option<&Context> {
        self.context.as_ref().filter(|&own| *own != stream.context)
    }

    /// # Safety
    /// As for [`Stream::enqueue`].
    unsafe fn enqueue(&self, stream: &Stream) -> Result<()> {
        let Some(context) = self.foreign_context(stream) else {
            // SAFETY: the caller's promise.
            return unsafe { stream.enqueue(&self.operation) };
        };
        let detour = context.create_stream(StreamOptions { non_blocking: true, priority: 0 })?;
        let baton = Event::new(false, Patience::Spin);
        stream.record(&baton)?;
        detour.wait(&baton)?;
        // SAFETY: the caller's promise.
        unsafe { detour.enqueue(&self.operation) }?;
        detour.record(&baton)?;
        stream.wait(&baton)
    }

    fn command(&self, stream: &Stream) -> Result<std::result::Result<Command, Unfit>> {
        let (context, gpu) = (&stream.context, stream.context.gpu());
        // A recording holds its memory, but a program may unmap what it has unregistered.
        let stays =
            |pointer| Allocation::find(pointer).is_some_and(|found| found.kind() != MemoryKind::Registered);
        let route = match &self.operation {
            _ if self.foreign_context(stream).is_some() => return Ok(Err(Unfit::ForEver)),
            Operation::Launch(launch) => Route::Kernel(launch.clone()),
            Operation::Copy(copy) if !gpu.mirrors.of_copy(copy).is_empty() => return Ok(Err(Unfit::ForEver)),
            Operation::Copy(copy) if stays(copy.from.pointer) && stays(copy.to.pointer) => {
                copy.route(context)?
            }
            Operation::Fill(fill) if stays(fill.to.pointer) => fill.route(context)?,
            &Operation::WriteValue { pointer, value } if stays(pointer) => {
                Route::Device(WordInMemory::at(gpu, pointer, value.bytes())?.write(value.value()))
            }
            _ => return Ok(Err(Unfit::ForEver)),
        };
        Ok(match route {
            Route::Kernel(launch) => {
                let launch = launch.prepare(context.core(), &stream.member.queue.workspace)?;
                match launch.expected_time() {
                    _ if launch.is_cooperative() => Err(Unfit::ForEver),
                    Some(time) if time <= LONGEST_RECORDED_LAUNCH => Ok(Command::Launch(launch, time)),
                    Some(_) => Err(Unfit::ForEver),
                    None => Err(Unfit::UntilTimed),
                }
            }
            Route::Device(transfer) if transfer.is_brief() => Ok(Command::Transfer(transfer)),
            _ => Err(Unfit::ForEver),
        })
    }
}

impl Command {
    fn time(&self) -> Duration {
        match self {
            Self::Launch(_, time) => COMMAND_TIME + *time,
            Self::Transfer(_) => COMMAND_TIME,
        }
    }

    fn only_dispatches(&self) -> bool {
        matches!(self, Self::Launch(launch, _) if !launch.writes_parameters())
    }

    fn record(self, stream: &Stream, workspace: &Workspace, recorder: &mut Recorder) {
        recorder.charge(self.time());
        match self {
            Self::Launch(launch, _) => launch.record_whole(stream.context.gpu(), workspace, recorder),
            Self::Transfer(transfer) => transfer.record_whole(recorder),
        }
    }
}

impl Plan {
    fn new(steps: &[Step], stream: &Stream, setting: Setting) -> Result<Self> {
        let commands = steps.iter().map(|step| step.command(stream)).collect::<Result<Vec<_>>>()?;
        if commands.iter().any(|command| matches!(command, Err(Unfit::UntilTimed))) {
            return Ok(Self { setting, stages: vec![Stage::Enqueued(0..steps.len())], is_final: false });
        }
        let (mut stages, mut commands) = (Vec::new(), commands.into_iter().peekable());
        let mut start = 0;
        while start < steps.len() {
            let (mut run, mut time) = (Vec::new(), Duration::ZERO);
            while let Some(Ok(command)) = commands.next_if(|next| next.is_ok() && time < LONGEST_RECORDING) {
                time += command.time();
                run.push(command);
            }
            if run.is_empty() {
                commands.next();
            }
            let places = start..start + run.len().max(1);
            start = places.end;
            stages.push(match run.len() {
                0 | 1 => Stage::Enqueued(places),
                _ => Stage::Recorded(Arc::new(record(&steps[places], run, stream)?)),
            });
        }
        Ok(Self { setting, stages, is_final: true })
    }
}

/// Steps of one rank have no barrier between them, so that they can overlap.
fn record(steps: &[Step], commands: Vec<Command>, stream: &Stream) -> Result<Recording> {
    let workspace = &stream.member.queue.workspace;
    let transfers = !commands.iter().all(Command::only_dispatches);
    Ok(Recording::new(&stream.context.gpu().vulkan, workspace.lane, transfers, |recorder| {
        let mut rank = steps[0].rank;
        for (step, command) in steps.iter().zip(commands) {
            if std::mem::replace(&mut rank, step.rank) != step.rank {
                recorder.barrier();
            }
            command.record(stream, workspace, recorder);
        }
    })?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::Word;

    #[derive(Clone, Copy)]
    enum Kind {
        Plain,
        Holding,
        Empty,
    }
    use Kind::*;

    fn ranks_of(shape: &[(Kind, &[usize])]) -> Vec<Rank> {
        let node = |&(kind, after): &(Kind, &[usize])| {
            let operation = match kind {
                Plain => Some(Operation::WriteValue { pointer: 0, value: Word::U32(0) }),
                Holding => Some(Operation::HostFunction(Arc::new(drop))),
                Empty => None,
            };
            GraphNode { work: operation.map(|operation| (operation, None)), after: after.to_vec() }
        };
        ranks(&shape.iter().map(node).collect::<Vec<_>>())
    }

    #[test]
    fn only_independent_nodes_share_a_rank() {
        let ranks = ranks_of(&[(Plain, &[]), (Empty, &[0]), (Plain, &[1]), (Plain, &[0]), (Plain, &[2, 3])]);
        assert!(ranks[0] < ranks[2] && ranks[2] == ranks[3] && ranks[3] < ranks[4]);
    }

    #[test]
    fn a_holding_node_comes_after_all_that_can_run_without_it() {
        let ranks = ranks_of(&[(Holding, &[]), (Plain, &[0]), (Plain, &[]), (Plain, &[2]), (Plain, &[3])]);
        assert!(ranks[4] < ranks[0] && ranks[0] < ranks[1]);
    }
}
