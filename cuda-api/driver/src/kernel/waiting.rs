//! What happens while a program waits for a slow compilation: the user is told, and idle cores compile
//! the kernels that are likely to be launched next.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use vk_backend::DeviceKind;

use super::{Kernel, Shape, Shared};
use crate::process::check_process;

/// How long a compilation may take before it counts as slow.
const SILENT_TIME: Duration = Duration::from_secs(2);
/// A Vulkan driver can take a gigabyte for one large kernel.
const DEFAULT_MOST_HELPERS: usize = 4;
/// As much as a main thread has: Vulkan drivers' compilers recurse.
pub const COMPILER_STACK_BYTES: usize = 8 << 20;

/// The threads that compile ahead of need, in the whole process.
static HELPERS: Mutex<usize> = Mutex::new(0);
static HELPER_LEFT: Condvar = Condvar::new();

/// The kernels that the program has looked up and no helper has taken, in that order.
#[derive(Default)]
pub(super) struct Upcoming(Mutex<VecDeque<Weak<Shared>>>);

impl Upcoming {
    pub fn push(&self, kernel: &Kernel) {
        self.0.lock().push_back(Arc::downgrade(&kernel.0));
    }

    /// The next that would probably get the same block as `awaited`, and take no longer to compile.
    fn take_like(&self, awaited: &Kernel) -> Option<Kernel> {
        let bounds = |kernel: &Kernel| (kernel.info().max_block, kernel.info().required_block);
        let is_like = |kernel: &Kernel| {
            kernel != awaited
                && bounds(kernel) == bounds(awaited)
                && kernel.info().instructions <= awaited.info().instructions
        };
        let mut queue = self.0.lock();
        let alive =
            queue.iter().enumerate().filter_map(|(index, weak)| Some((index, Kernel(weak.upgrade()?))));
        let (index, kernel) = alive.into_iter().find(|(_, kernel)| is_like(kernel))?;
        queue.remove(index);
        Some(kernel)
    }
}

/// Lives as long as somebody waits for a kernel.
pub(super) struct Waiting {
    _ended: Arc<mpsc::Sender<()>>,
}

impl Waiting {
    /// With the shape of a launch, the time is used to compile other kernels for it.
    pub fn begin(kernel: &Kernel, launch: Option<Shape>) -> Self {
        let (sender, ended) = mpsc::channel();
        let sender = Arc::new(sender);
        // Weak, so that a quick compilation leaves no thread behind that keeps its module alive.
        let (kernel, wait) = (Arc::downgrade(&kernel.0), Arc::downgrade(&sender));
        let watch = move || {
            if ended.recv_timeout(SILENT_TIME) == Err(RecvTimeoutError::Timeout)
                && let Some(kernel) = kernel.upgrade().map(Kernel)
            {
                kernel.announce();
                launch.inspect(|&shape| kernel.start_helpers(kernel.most_helpers(), shape, &wait));
            }
        };
        thread::Builder::new().name("vkcuda-notice".into()).spawn(watch).ok();
        Self { _ended: sender }
    }
}

impl Kernel {
    fn announce(&self) {
        let (name, instructions) = (self.name(), self.info().instructions);
        log::warn!("compiling kernel `{name}` ({instructions} PTX instructions), which may take a while");
    }

    fn most_helpers(&self) -> usize {
        let device = self.gpu().device;
        // Lavapipe does most of its compiling at the first launch, and needs the cores to run kernels.
        let spare_cores = match device.identity().kind {
            DeviceKind::Cpu => 0,
            _ => thread::available_parallelism().map_or(0, |cores| cores.get() - 1),
        };
        device.config.compile_ahead.unwrap_or(spare_cores.min(DEFAULT_MOST_HELPERS))
    }

    fn start_helpers(&self, most: usize, shape: Shape, wait: &Weak<mpsc::Sender<()>>) {
        for helper in std::iter::from_fn(|| Helper::enlist(most)).take(most) {
            let (awaited, wait) = (self.clone(), wait.clone());
            let help = move || {
                let _counted = helper;
                awaited.compile_others(shape, || wait.strong_count() > 0 && check_process().is_ok());
            };
            let builder = thread::Builder::new().name("vkcuda-compile".into());
            builder.stack_size(COMPILER_STACK_BYTES).spawn(help).ok();
        }
    }

    fn compile_others(self, shape: Shape, is_awaited: impl Fn() -> bool) {
        while is_awaited()
            && let Some(kernel) = self.0.program.upcoming.take_like(&self)
        {
            // Whoever holds the lock is compiling it already.
            if let Some(mut compiler) = kernel.0.compiler.try_lock() {
                log::debug!("compiling `{}` ahead of need", kernel.name());
                // A kernel fails when it is used.
                kernel.executable_for(&mut compiler, shape).ok();
            }
        }
    }
}

/// A place among [`HELPERS`].
struct Helper(());

impl Helper {
    fn enlist(most: usize) -> Option<Self> {
        let mut helpers = HELPERS.lock();
        (*helpers < most).then(|| {
            *helpers += 1;
            Self(())
        })
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        *HELPERS.lock() -= 1;
        HELPER_LEFT.notify_all();
    }
}

/// A Vulkan driver can't be interrupted, nor may the process take it apart while it compiles.
pub(crate) fn finish_compiling_ahead() {
    let mut helpers = HELPERS.lock();
    if HELPER_LEFT.wait_while_for(&mut helpers, |helpers| *helpers > 0, SILENT_TIME).timed_out() {
        log::warn!("waiting for the Vulkan driver to finish compiling");
        HELPER_LEFT.wait_while(&mut helpers, |helpers| *helpers > 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::internal::{Context, Device, Module};

    #[test]
    fn helpers_compile_like_kernels_that_were_looked_up_while_somebody_waits() {
        let source = b".version 8.0\n.target sm_80\n.address_size 64
            .entry awaited() { membar.gl; membar.gl; ret; }
            .entry refused() { wgmma.fence.sync.aligned; ret; }
            .entry like() { ret; }
            .entry bounded() .maxntid 32 { ret; }
            .entry larger() { membar.gl; membar.gl; membar.gl; ret; }
            .entry unasked() { ret; }";
        let module = Module::load(&Context::new(Device::get(0).unwrap()).unwrap(), source).unwrap();
        let [awaited, refused, ..] =
            ["awaited", "refused", "like", "bounded", "larger"].map(|name| module.kernel(name).unwrap());
        let compiled_by_helpers = |wait: Weak<mpsc::Sender<()>>| {
            awaited.start_helpers(2, awaited.shape([64, 1, 1], 0), &wait);
            finish_compiling_ahead();
            let queue = awaited.0.program.upcoming.0.lock();
            let left: Vec<_> =
                queue.iter().map(|kernel| Kernel(kernel.upgrade().unwrap()).name().to_string()).collect();
            (left, module.kernel("like").unwrap().0.compiler.lock().executables.len())
        };
        assert_eq!(compiled_by_helpers(Weak::new()).1, 0);
        let wait = Arc::new(mpsc::channel().0);
        let (left, like) = compiled_by_helpers(Arc::downgrade(&wait));
        assert!(left == ["awaited", "bounded", "larger"] && like == 1, "{left:?}");
        assert!(refused.warm_up([64, 1, 1], 0).is_err());
    }
}
