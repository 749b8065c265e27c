//! The `gpublur` command.

fn main() -> std::process::ExitCode {
    gpublur::cli::main()
}
