//! Signals, modes, pipes and full disks.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGPIPE, SIGTERM};

use crate::shell::Shell;
use crate::video::grey_clip;
use crate::{RAMP, fixture, npy};

/// Starts the command with its output on a pipe, and with this action for a hang-up.
fn start(mut command: Command, on_hang_up: usize) -> Child {
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe { command.pre_exec(move || Ok(_ = libc::signal(SIGHUP, on_hang_up))) };
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn wait_until(child: &mut Child, is_ready: impl Fn() -> bool) {
    while !is_ready() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn send(signal: i32, process: u32) -> bool {
    // SAFETY: it touches no memory.
    unsafe { libc::kill(process as i32, signal) == 0 }
}

/// Puts a script in place of ffmpeg's encoder. It has the output's path in `$out`.
fn with_encoder(shell: &Shell, line: &str, script: &str) -> Command {
    let (folder, path) = (shell.0.path(), std::env::var("PATH").unwrap());
    let script = format!(
        "#!/bin/sh\nfor word; do out=${{word#file:}}; done\n\
         case \"$*\" in *pipe:0*) {script};; *) PATH='{path}' exec ffmpeg \"$@\";; esac\n"
    );
    // Another test's fork could hold a file open that this process wrote, and it could then not be run.
    let mut writer = Command::new("sh");
    writer.args(["-c", "printf %s \"$0\" >ffmpeg && chmod +x ffmpeg", &script]);
    assert!(writer.current_dir(folder).status().unwrap().success());
    let mut command = shell.command(line);
    command.env("PATH", format!("{}:{path}", folder.display()));
    command
}

#[test]
fn it_dies_of_a_signal_once_each_written_file_is_whole_and_has_its_line() {
    let large = npy(&[300, 300], &vec![1.0; 90_000]);
    let names = Vec::from_iter((0..30).map(|number| format!("in/{number}.npy")));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let shell = Shell::with(&Vec::from_iter(names.iter().map(|name| (&name[..], &large[..]))));
        // Nothing is ever written to this pipe, so the run cannot end by itself.
        let mut child = start(
            shell.command("in /dev/stdin -o out --filter median --radius 1 --backend cpu --json"),
            SIG_DFL,
        );
        let _open = child.stdin.take();
        wait_until(&mut child, || !shell.list("out").is_empty());
        send(signal, child.id());
        let ended = child.wait_with_output().unwrap();
        let (written, lines) = (shell.list("out"), String::from_utf8(ended.stdout).unwrap());
        assert_eq!((ended.status.signal(), lines.lines().count()), (Some(signal), written.len()));
        assert!(written.iter().all(|name| shell.read(&format!("out/{name}")) == large));
    }
}

#[test]
fn under_nohup_a_hang_up_is_ignored() {
    let shell = Shell::with(&[("a.pgm", RAMP)]);
    let mut child = start(shell.command("a.pgm /dev/stdin -o out"), SIG_IGN);
    wait_until(&mut child, || shell.list("out") == ["a.pgm"]);
    send(SIGHUP, child.id());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), RAMP).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn an_interrupted_search_saves_what_it_has_found() {
    let shell = Shell::with(&[("head.png", &fixture("faces/head.png"))]);
    let mut child = start(shell.command("head.png /dev/stdin --faces --find work.json"), SIG_DFL);
    let _open = child.stdin.take();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    send(SIGINT, child.id());
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
    shell.says("head.png --faces --find work.json --resume", 0, "1 of 1 files were done before");
}

#[test]
fn neither_a_signal_nor_a_failure_leaves_a_child_or_a_part_of_a_video() {
    let shell = Shell::with(&[]);
    grey_clip(&shell, "a.mp4");
    let hanging = "echo part >\"$out\"; echo $$ >id; mv id pid; exec sleep 600";
    let mut child = start(with_encoder(&shell, "a.mp4 -o out/", hanging), SIG_DFL);
    wait_until(&mut child, || shell.0.path().join("pid").exists());
    send(SIGTERM, child.id());
    assert_eq!(child.wait().unwrap().signal(), Some(SIGTERM));
    let encoder = String::from_utf8(shell.read("pid")).unwrap().trim().parse().unwrap();
    assert!(!send(0, encoder) && shell.list("out").is_empty());

    let failing = "echo part >\"$out\"; echo No space left on device >&2; exit 1";
    let ended = with_encoder(&shell, "a.mp4 -o out/", failing).output().unwrap();
    assert!(String::from_utf8(ended.stderr).unwrap().contains("No space left"));
    assert!(ended.status.code() == Some(1) && shell.list("out").is_empty());
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let shell = Shell::with(&[("a.pgm", RAMP), ("b.pgm", b"old")]);
    let path = shell.0.path().join("b.pgm");
    for mode in [0o600, 0o664] {
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        shell.run("a.pgm -o b.pgm --force", 0);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn a_pipe_in_a_folder_is_passed_over() {
    let shell = Shell::with(&[("in/a.pgm", RAMP)]);
    assert!(
        Command::new("mkfifo").arg(shell.0.path().join("in/b.png")).status().unwrap().success()
    );
    assert!(
        crate::batch::line_of(&shell.reports("in -o out", 0), "in/b.png")["skipped"].is_string()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_fails_the_run() {
    let shell = Shell::with(&[("a.pgm", RAMP)]);
    let run = |output: Stdio| {
        shell.command("a.pgm -o b.pgm --json --force").stdout(output).output().unwrap()
    };
    let full = run(File::create("/dev/full").unwrap().into());
    assert!(
        full.status.code() == Some(1)
            && String::from_utf8(full.stderr).unwrap().contains("No space")
    );
    // The other end of a socket cannot linger in another test's fork, as a pipe's could.
    let (_reader, unread) = std::os::unix::net::UnixStream::pair().unwrap();
    unread.shutdown(std::net::Shutdown::Write).unwrap();
    let broken = run(std::os::fd::OwnedFd::from(unread).into());
    assert_eq!((broken.status.signal(), broken.stderr), (Some(SIGPIPE), Vec::new()));
}

#[test]
fn it_is_quiet_without_a_runtime_folder() {
    let shell = Shell::with(&[("a.pgm", RAMP)]);
    let ended = shell
        .command("a.pgm -o b.pgm --backend gpu")
        .env_remove("XDG_RUNTIME_DIR")
        .output()
        .unwrap();
    assert_eq!(
        (ended.status.code(), String::from_utf8(ended.stderr).unwrap()),
        (Some(0), String::new())
    );
}
