//! The flags for filters, regions, faces and saving.

use gpublur::file::{self, Format};
use gpublur::{Array, Control, Result};
use serde_json::Value;

use super::{filtered, shell_with, written};
use crate::answers::{self, answer, assert_answer, input, is_lossy_webp, jpeg_step, numbers};
use crate::faces::{assert_hidden, gaussian, head, mean_red, weights_of_version_1};

/// An option as the manual turns it into a flag. Regions go through `regions.json`.
fn flag((option, value): (&String, &Value)) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.replace(' ', "_"));
    match &option[..] {
        "grey" => " --grey".into(),
        "clearInvisible" => format!(" --clear-invisible={text}"),
        "regions" => " --regions regions.json".into(),
        "radius" | "sigma" => format!(" --{option} {}", text.trim_matches(['[', ']'])),
        _ => format!(" --{option} {text}"),
    }
}

#[test]
fn every_option_is_a_flag_with_the_same_answer() {
    let shell = shell_with(&[]);
    for (name, answer) in answers::all() {
        for options in answer["options"].as_array().unwrap() {
            let regions = options["regions"].to_string();
            std::fs::write(shell.0.path().join("regions.json"), regions).unwrap();
            let flags: String = options.as_object().unwrap().iter().map(flag).collect();
            let line = format!("{}{flags}", answer["input"].as_str().unwrap());
            assert_answer(&filtered(&shell, &line), name);
        }
    }
}

#[test]
fn kernels_and_regions_come_from_files_and_defaults_hide() -> Result<()> {
    let weights = Array::new(&[3], vec![0.5_f32, 0.0, 0.25])?.into();
    let regions = |name| answer(name)["options"][0]["regions"].to_string();
    let shell = shell_with(&[
        ("kernel.txt", b"1 2 1\n2 4 2\n1 2 1\n"),
        ("kernel.npy", &file::encode(&weights, Format::Npy, None)?.bytes),
        ("two.json", regions("later").as_bytes()),
        ("one.json", regions("invisible kept").as_bytes()),
        ("none.json", b"[]"),
        ("stored.json", br#"[{ "shape": "rectangle", "x": 1, "y": 1, "width": 4, "height": 3, "effect": "fill" }]"#),
    ]);
    for (line, name) in [
        ("grey --kernel kernel.txt", "kernel"),
        ("grey --kernel kernel.npy --normalize false", "kernel as it is"),
        ("grey --regions stored.json", "rectangle"),
        ("grey --regions two.json", "strongest"),
        ("alpha --regions one.json", "invisible cleared"),
        ("alpha --regions one.json --clear-invisible", "invisible cleared"),
    ] {
        assert_answer(&filtered(&shell, line), name);
    }
    for (flag, words) in [("--regions none.json", "empty"), ("--faces", "No face")] {
        assert_eq!(filtered(&shell, &format!("grey {flag}")), input("grey"));
        shell.says(&format!("grey -o same.pgm --force --backend cpu {flag}"), 0, words);
    }
    Ok(())
}

#[test]
fn faces_are_listed_and_take_each_effect() {
    let shell = shell_with(&[("faces.bin", &weights_of_version_1()), ("other.bin", b"other")]);
    let (bytes, report) = written(&shell, "head.png --faces --face-weights faces.bin");
    let [face] = &report["faces"].as_array().unwrap()[..] else { panic!("{report}") };
    let [x, y, width, height, score] =
        ["x", "y", "width", "height", "score"].map(|key| face[key].as_f64().unwrap());
    assert!(face["shape"] == "ellipse" && x < 50.0 && y < 65.0 && score > 0.5, "{face}");
    let size = width.max(height) / 4.0;
    assert_hidden(&file::decode(&bytes).unwrap().content, mean_red(gaussian(size)));

    let hidden = |flags| filtered(&shell, &format!("head.png {flags}"));
    assert_hidden(&hidden("--faces --sigma 20"), mean_red(gaussian(20.0)));
    assert_hidden(&hidden("--faces=fill"), 0.0);
    assert_hidden(&hidden(r##"--faces={"effect":"fill","color":"#400000"}"##), 64.0);
    // Down the middle of the face, a pixelation has a few blocks of one colour each.
    let (blocks, columns) =
        (numbers(&hidden("--faces=pixelate")), head().as_image().unwrap().width());
    let mut reds: Vec<_> = (65..175).map(|row| blocks[3 * (row * columns + 95)]).collect();
    reds.dedup();
    assert!((2..=4).contains(&reds.len()), "{reds:?}");

    shell.says("head.png -o weak.png --backend cpu --faces --sigma 2", 0, "warning");
    shell.run("head.png -o none.png --faces --face-weights other.bin", 2);
    shell.says("--face-licence", 0, "Redistribution");
}

#[test]
fn a_format_comes_from_its_flag_or_from_the_ending() -> Result<()> {
    let shell = shell_with(&[]);
    for (name, endings, format) in [
        ("png", "png", Format::Png),
        ("jpeg", "jpg jpeg", Format::Jpeg),
        ("webp", "webp", Format::Webp),
        ("gif", "gif", Format::Gif),
        ("tiff", "tif tiff", Format::Tiff),
        ("pnm", "ppm pnm", Format::Pnm),
        ("npy", "npy", Format::Npy),
    ] {
        let line = "colour --filter box --radius 1 --backend cpu";
        let (bytes, _) = written(&shell, &format!("{line} --format {name}"));
        for ending in endings.split(' ') {
            shell.run(&format!("{line} --output named.{ending}"), 0);
            assert_eq!(shell.read(&format!("named.{ending}")), bytes, "{ending}");
        }
        let decoded = file::decode(&bytes)?;
        assert!(decoded.format == format || format == Format::Gif && bytes.starts_with(b"GIF"));
        if format != Format::Jpeg {
            assert_answer(&decoded.content, "colour");
        }
    }
    Ok(())
}

#[test]
fn saving_keeps_its_flags_and_defaults() {
    let shell = shell_with(&[]);
    let bytes = |line: &str| written(&shell, line).0;
    for (flags, step) in [("", 1), (" --quality keep", 1), (" --quality 50", 16)] {
        assert_eq!(jpeg_step(&bytes(&format!("rgb-lossy.jpg{flags}"))), step, "{flags}");
    }
    assert!(is_lossy_webp(&bytes("colour --format webp --lossy")));
    assert!(!is_lossy_webp(&bytes("rgba-lossy.webp --lossy=false")));
    let uncompressed = bytes("rgb.tif --filter maximum --radius 20");
    assert!(uncompressed.windows(627).any(|part| part == [164, 150, 200].repeat(209)));
    let small = filtered(&shell, "rgb.tif --max-side 7");
    assert_eq!(small.as_image().map(|it| (it.width(), it.height())), Some((7, 4)));
}

#[test]
fn frames_and_array_choose_how_a_file_opens() -> Result<()> {
    let (shell, control) = (shell_with(&[]), Control::default());
    let greatest = "--filter maximum --radius 20";
    for flag in ["", " --frames all"] {
        let (stack, _) = written(&shell, &format!("imagej.tif --filter maximum --radius 6{flag}"));
        assert_eq!(numbers(&file::decode_stack(&stack, &control)?.unwrap().content), [209.0; 210]);
        let (gif, _) = written(&shell, &format!("rgb-several.gif {greatest}{flag}"));
        let frames = file::decode_animation(&gif, &control)?.unwrap().animation.frames;
        let levels: Vec<_> = frames.into_iter().flat_map(|it| numbers(&it.image.into())).collect();
        assert_eq!(levels, [164.0, 150.0, 200.0].repeat(2 * 209));
    }
    let (page, _) = written(&shell, &format!("imagej.tif {greatest} --frames first"));
    assert!(file::decode_stack(&page, &control)?.is_none());
    assert_eq!(numbers(&file::decode(&page)?.content), [34.0; 35]);

    let slopes = file::decode(&written(&shell, "grey --array --kernel -0.5_0.5").0)?;
    assert_eq!(slopes.format, Format::Tiff);
    assert_eq!(numbers(&slopes.content)[..3], [0.0, 94.0, -77.5]);
    Ok(())
}
