//! What a module's kernels share: their source, and their variables in one context's memory.

use std::sync::Arc;

use super::variables::{SharedVariables, Variables};
use super::waiting::Upcoming;
use crate::Result;
use crate::context::{Context, Core};

pub(crate) struct Program {
    pub source: Arc<ptx_to_spirv::Module>,
    pub variables: Variables,
    pub(super) core: Arc<Core>,
    pub(super) upcoming: Upcoming,
}

impl Program {
    pub fn new(context: &Context, source: Arc<ptx_to_spirv::Module>) -> Result<Arc<Self>> {
        Self::sharing(context, source, None)
    }

    pub fn sharing(
        context: &Context,
        source: Arc<ptx_to_spirv::Module>,
        shared: Option<&SharedVariables>,
    ) -> Result<Arc<Self>> {
        context.check()?;
        let variables = Variables::new(context, source.data(), shared)?;
        Ok(Arc::new(Self { source, variables, core: context.core().clone(), upcoming: Upcoming::default() }))
    }
}
