//! Work for a GPU as plain data, which can be queued once or replayed many times.

use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::buffer::Buffer;
use crate::gpu::shader::Shader;

/// A storage binding, by its number. All shaders share this layout, and binding 0 is their uniform.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Input = 1,
    SecondInput,
    Table,
    SecondTable,
    Output,
    SecondOutput,
}

impl Slot {
    pub const ALL: [Self; 6] = [
        Self::Input,
        Self::SecondInput,
        Self::Table,
        Self::SecondTable,
        Self::Output,
        Self::SecondOutput,
    ];

    pub fn is_written(self) -> bool {
        matches!(self, Self::Output | Self::SecondOutput)
    }
}

/// A shader with all that it runs on.
pub struct Launch {
    pub shader: Shader,
    /// The shader's `Params`, after its `Groups`.
    pub params: Vec<u8>,
    pub buffers: Vec<(Slot, Rc<Buffer>)>,
    pub groups: usize,
    /// The cost, in the planner's unit.
    pub cost: f64,
}

/// The first member of every shader's `Params`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Groups {
    first: u32,
    end: u32,
    zero: u32,
    _padding: u32,
}

/// Some or all of a launch's workgroups.
#[derive(Clone)]
pub struct Dispatch {
    pub launch: Rc<Launch>,
    pub groups: Range<usize>,
}

impl Dispatch {
    pub fn uniform(&self) -> Vec<u8> {
        let (first, end) = (self.groups.start as u32, self.groups.end as u32);
        let groups = Groups { first, end, zero: 0, _padding: 0 };
        [bytemuck::bytes_of(&groups), &self.launch.params[..]].concat()
    }
}

#[derive(Clone)]
pub enum Command {
    Dispatch(Dispatch),
    Clear(Rc<Buffer>),
    /// From the first buffer to the second, as far as both go.
    Copy(Rc<Buffer>, Rc<Buffer>),
}

impl Command {
    pub fn as_dispatch(&self) -> Option<&Dispatch> {
        if let Self::Dispatch(dispatch) = self { Some(dispatch) } else { None }
    }

    /// The cost, in the planner's unit.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Dispatch(Dispatch { launch, groups }) => {
                launch.cost * groups.len() as f64 / launch.groups as f64
            }
            Self::Clear(buffer) | Self::Copy(buffer, _) => buffer.size() as f64 / 4.0,
        }
    }

    /// Takes off and returns a first part that costs about `most` at most, if the whole costs more.
    pub fn split_off_front(&mut self, most: f64) -> Option<Self> {
        let parts = (self.cost() / most).ceil() as usize;
        let Self::Dispatch(Dispatch { launch, groups }) = self else { return None };
        let front = groups.start..groups.start + groups.len().div_ceil(parts.max(1));
        (front != *groups).then(|| {
            groups.start = front.end;
            Self::Dispatch(Dispatch { launch: launch.clone(), groups: front })
        })
    }
}

impl From<Launch> for Command {
    fn from(launch: Launch) -> Self {
        Self::Dispatch(Dispatch { groups: 0..launch.groups, launch: launch.into() })
    }
}

/// Commands in order.
#[derive(Clone, Default)]
pub struct Recording(pub Vec<Command>);

impl Recording {
    pub fn add(&mut self, commands: impl IntoIterator<Item = impl Into<Command>>) {
        self.0.extend(commands.into_iter().map(Into::into));
    }

    pub fn shaders(&self) -> Vec<Shader> {
        self.0.iter().filter_map(Command::as_dispatch).map(|it| it.launch.shader).collect()
    }

    pub fn cost(&self) -> f64 {
        self.0.iter().map(Command::cost).sum()
    }
}

impl<C: Into<Command>> FromIterator<C> for Recording {
    fn from_iter<I: IntoIterator<Item = C>>(commands: I) -> Self {
        Self(commands.into_iter().map(Into::into).collect())
    }
}
