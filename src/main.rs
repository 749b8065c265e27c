//! The `gpublur` command.

/// glibc's allocator gives each file's buffers back to the system, and getting fresh ones would take
/// two fifths of a run over many files.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    gpublur::cli::main()
}
