//! The two kinds of processor that are planned for.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Processor {
    Gpu,
    Cpu,
}
