//! What only the command does with a video. tests/page/kept.spec.js and played.spec.js judge what it saves.

use std::process::Command;

use crate::batch::line_of;
use crate::shell::Shell;
use crate::{RAMP, fixture};

const FILL: &str =
    r##"--regions [{"shape":"rectangle","x":0,"y":0,"width":32,"height":64,"effect":"fill"}]"##;

/// Runs ffmpeg or ffprobe in the shell's folder, and gives what it prints.
pub fn tool(shell: &Shell, line: &str) -> Vec<u8> {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let output = command.args(["-v", "error"]).args(words).current_dir(&shell.0).output().unwrap();
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Makes six grey frames of 64×64, with these further arguments.
pub fn grey_clip(shell: &Shell, rest: &str) {
    tool(shell, &format!("ffmpeg -f lavfi -i color=0x808080:s=64x64:r=25:d=0.24 {rest}"));
}

fn entries(shell: &Shell, entries: &str, name: &str) -> String {
    let lines = tool(shell, &format!("ffprobe -show_entries stream={entries} -of csv=p=0 {name}"));
    String::from_utf8(lines)
        .unwrap()
        .split_whitespace()
        .map(|it| it.trim_end_matches(','))
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
fn assert_filled(shell: &Shell, name: &str) {
    let frames = tool(
        shell,
        &format!("ffmpeg -i {name} -fps_mode passthrough -s 8x1 -f rawvideo -pix_fmt gray -"),
    );
    assert_eq!(frames.len(), 6 * 8, "{name}");
    assert!(
        frames.chunks(8).all(|row| row[0] < 8 && row[7].abs_diff(128) < 16),
        "{name}: {frames:?}"
    );
}

#[test]
fn whatever_ffmpeg_reads_is_saved() {
    let shell = Shell::with(&[("in/photo.pgm", RAMP)]);
    let tone = "-f lavfi -i sine=d=0.24";
    let cases = [
        (
            "phone.MOV",
            "phone.MOV",
            "h264 aac",
            format!("{tone} -c:v libx265 -x265-params log-level=0 -pix_fmt yuv420p10le"),
        ),
        ("edit.mov", "edit.mov", "h264 pcm_s24le", format!("{tone} -c:v prores -c:a pcm_s24le")),
        ("old.avi", "old.mp4", "h264 aac", format!("{tone} -c:v mpeg4 -bf 2 -c:a pcm_s16le")),
        ("camera.ts", "camera.mp4", "h264 aac", format!("{tone} -flags +ilme+ildct")),
        ("bare.h264", "bare.mp4", "h264", "-bf 2".into()),
        ("new.webm", "new.webm", "av1", "-c:v libaom-av1 -cpu-used 8".into()),
    ];
    cases.iter().for_each(|(name, .., flags)| grey_clip(&shell, &format!("{flags} in/{name}")));
    let reports = shell.reports(&format!("in -o out --format png --verify {FILL}"), 0);
    for (input, output, codecs, _) in cases {
        let (line, output) = (line_of(&reports, &format!("in/{input}")), &format!("out/{output}"));
        assert!(
            line["output"] == *output && line["frames"] == 6 && line["verify"]["passed"] == true,
            "{line}"
        );
        assert_eq!(entries(&shell, "codec_name", output), codecs);
        assert_filled(&shell, output);
    }
    assert_eq!(line_of(&reports, "in/photo.pgm")["output"], "out/photo.png");
}

#[test]
fn a_broadcast_stream_keeps_its_sound_in_step() {
    let shell = Shell::with(&[]);
    for (name, flags) in [
        ("a", "-itsoffset 0.5 -f lavfi -i sine=d=1"),
        ("b", "-f lavfi -i sine=d=1 -vf setpts=PTS+12 -fps_mode passthrough"),
    ] {
        grey_clip(&shell, &format!("{flags} -output_ts_offset 900 {name}.ts"));
        shell.run(&format!("{name}.ts -o {name}.mp4"), 0);
        let lead = |extension| {
            let starts = entries(&shell, "start_time", &format!("{name}.{extension}"));
            let starts = Vec::from_iter(starts.split(' ').map(|it| it.parse::<f64>().unwrap()));
            starts[0] - starts[1]
        };
        // The sound becomes AAC, which may begin with 23 ms of silence.
        assert!(
            lead("ts").abs() > 0.4 && (lead("ts") - lead("mp4")).abs() < 0.025,
            "{name}: {}",
            lead("mp4")
        );
    }
}

#[test]
fn a_gap_in_the_sound_stays_and_a_codecs_own_crop_holds() {
    let shell = Shell::with(&[]);
    grey_clip(
        &shell,
        "-f lavfi -i sine=d=1:r=8000 -af asetpts=PTS+8000*gt(T\\,0.5) -c:a pcm_s16le gap.mkv",
    );
    shell.run("gap.mkv -o gap.mov", 0);
    assert_eq!(tool(&shell, "ffmpeg -i gap.mov -f s8 -").len(), 16_000);

    grey_clip(
        &shell,
        "-vf drawbox=w=16:c=white:t=fill -bsf:v h264_metadata=crop_left=16 crop.h264",
    );
    shell.run("crop.h264 -o crop.mp4 --radius 0", 0);
    let levels = tool(&shell, "ffmpeg -i crop.mp4 -f rawvideo -pix_fmt gray -");
    assert!(levels.len() == 6 * 48 * 64 && levels.iter().all(|it| it.abs_diff(128) < 16));
}

#[test]
fn flags_choose_the_format_the_size_and_the_sound() {
    let shell = Shell::with(&[("moving.gif", &fixture("files/rgb-several.gif"))]);
    grey_clip(&shell, "-f lavfi -i sine=d=0.24 a.mp4");
    shell.says("a.mp4 -o out/ --format webm --max-side 33", 0, "encoded again as Opus");
    assert_eq!(entries(&shell, "codec_name,width", "out/a.webm"), "vp9,32 opus");
    let piped = shell.command(&format!("a.mp4 -o - --sound=false {FILL}")).output().unwrap().stdout;
    std::fs::write(shell.0.path().join("piped.mp4"), piped).unwrap();
    assert_eq!(entries(&shell, "codec_name", "piped.mp4"), "h264");
    assert_filled(&shell, "piped.mp4");
    shell.run("moving.gif -o moving.mov", 0);
    assert_eq!(entries(&shell, "codec_name,width,height", "moving.mov"), "h264,18,10");
    shell.says("a.mp4 -o a.png", 2, "saved as mp4");
    shell.says("- -o b.mp4", 1, "not a pipe");
}

#[test]
fn a_name_is_never_an_option_a_pattern_or_an_address() {
    let shell = Shell::with(&[("list.mp4", b"ffconcat version 1.0\nfile a.mp4\n")]);
    grey_clip(&shell, "a.mp4");
    let names = ["-version.mp4", "concat:a.mp4|a.mp4", "pipe:0.mp4", "%d.mp4", "it's\n[1];.mp4"];
    for name in &names[..if cfg!(windows) { 1 } else { 5 }] {
        std::fs::copy(shell.0.path().join("a.mp4"), shell.0.path().join(name)).unwrap();
        shell.run(&format!("{FILL} --output=-{name} -- {name}"), 0);
        std::fs::rename(shell.0.path().join(format!("-{name}")), shell.0.path().join("b.mp4"))
            .unwrap();
        assert_filled(&shell, "b.mp4");
    }
    shell.says("list.mp4 -o c.mp4", 1, "playlist");
}

#[test]
fn without_ffmpeg_the_message_says_what_to_install_and_pictures_go_on() {
    let shell = Shell::with(&[("in/a.pgm", RAMP), ("in/b.mp4", b"")]);
    let output = shell.command("in -o out").env("PATH", "").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("apt install ffmpeg"));
    assert_eq!((output.status.code(), shell.list("out")), (Some(1), vec!["a.pgm".into()]));
}
