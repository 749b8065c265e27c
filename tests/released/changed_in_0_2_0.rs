//! What the changelog lists for 0.2.0. The tests in `now` have the new defaults, and those in
//! `upgraded` show that each step that it advises gives the answer of 0.1.0.

use gpublur::file::{self, Format, Saving};
use gpublur::{Backend, Engine, Filtered, Options, Result, Stencil};

use crate::answers::{assert_answer, input_for, is_lossy_webp, jpeg_step};
use crate::command::{filtered, shell_with};
use crate::files::saved;
use crate::options::regions_for;

/// A file for `--regions`, with this blur on the middle of the input `grey`.
fn region_file(blur: &str) -> Vec<u8> {
    format!(r#"[{{"shape":"rectangle","x":1,"y":1,"width":4,"height":3,"blur":{blur}}}]"#).into()
}

fn with_regions(answer: &str) -> Result<Options> {
    let mut options = Options::default();
    options.regions = regions_for(answer)?;
    Ok(options)
}

async fn assert_gives(options: Options, answer: &str) -> Result<Filtered> {
    let output = Engine::new(Backend::Cpu).await?.filter(&input_for(answer), &options).await?;
    assert_answer(&output.content, answer);
    Ok(output)
}

mod now {
    use std::time::Duration;

    use gpublur::file::{Animation, Frame};
    use gpublur::{Control, Image};

    use super::*;
    use crate::answers::{fixture, input, numbers};
    use crate::command::written;
    use crate::faces::{NOSE, assert_hidden, gaussian, head, mean_red, red_at};

    #[pollster::test]
    async fn the_strongest_region_shows() -> Result<()> {
        assert_gives(with_regions("strongest")?, "strongest").await.map(drop)
    }

    #[pollster::test]
    async fn regions_erase_invisible_colour() -> Result<()> {
        assert_gives(with_regions("invisible cleared")?, "invisible cleared").await.map(drop)
    }

    #[pollster::test]
    async fn a_weak_blur_warns() -> Result<()> {
        let output = assert_gives(with_regions("gaussian region")?, "gaussian region").await?;
        assert_eq!(output.report.warnings.len(), 1);
        let shell = shell_with(&[("weak.json", &region_file(r#"{"sigma":1}"#))]);
        assert!(written(&shell, "grey --regions weak.json").1["warnings"][0].is_string());
        Ok(())
    }

    #[pollster::test]
    async fn a_kernel_of_a_small_sum_is_used_as_it_is() -> Result<()> {
        let options = Stencil::parse_custom("-1 0 1.125")?.into();
        assert!(assert_gives(options, "small sum as it is").await?.report.warnings.is_empty());
        let output = filtered(&shell_with(&[]), "line --kernel -1_0_1.125");
        assert_answer(&output, "small sum as it is");
        Ok(())
    }

    #[test]
    fn a_file_keeps_its_quality() -> Result<()> {
        assert_eq!(jpeg_step(&saved("rgb-lossy.jpg", Saving::new(Format::Jpeg))?), 1);
        let photo = file::decode(&fixture("files/rgb-lossy.jpg"))?.content;
        assert_eq!(jpeg_step(&file::encode(&photo, Format::Jpeg, None)?.bytes), 1);
        assert!(is_lossy_webp(&saved("rgba-lossy.webp", Saving::new(Format::Webp))?));
        assert!(is_lossy_webp(&written(&shell_with(&[]), "rgba-lossy.webp").0));
        Ok(())
    }

    #[test]
    fn a_blur_with_only_a_radius_is_a_gaussian() {
        let shell = shell_with(&[("radius.json", &region_file(r#"{"radius":4}"#))]);
        assert_answer(&filtered(&shell, "grey --regions radius.json"), "gaussian region");
        assert_hidden(&filtered(&shell, "head.png --faces --radius 80"), mean_red(gaussian(20.0)));
    }

    #[test]
    fn flags_beside_faces_that_take_none_are_unused() {
        let shell = shell_with(&[]);
        let (bytes, report) = written(&shell, "head.png --faces=pixelate --radius 20");
        assert_eq!(bytes, written(&shell, "head.png --faces=pixelate").0);
        assert_ne!(file::decode(&bytes).unwrap().content, head());
        assert_eq!(report["warnings"].as_array().unwrap().len(), 1);
    }

    #[test]
    fn a_report_has_a_code_for_each_warning() {
        let (bytes, report) = written(&shell_with(&[]), "grey --faces");
        assert_eq!(file::decode(&bytes).unwrap().content, input("grey"));
        let counts = ["warnings", "warningCodes"].map(|key| report[key].as_array().map(Vec::len));
        assert_eq!(counts, [Some(1); 2]);
    }

    #[test]
    fn a_face_is_followed_through_a_frame_that_does_not_show_it() -> Result<()> {
        let (head, control) = (head(), Control::default());
        let seen = head.as_image().unwrap().clone();
        let levels = vec![128_u8; numbers(&head).len()];
        let blank = Image::new(seen.width(), seen.height(), seen.channels(), levels)?;
        let frames = [seen.clone(), blank, seen]
            .map(|image| Frame { image, delay: Duration::from_millis(40) });
        let animation = Animation { frames: frames.into(), plays: 0 };
        let clip = file::encode_animation(&animation, &Saving::new(Format::Png), &control)?.bytes;
        let (bytes, _) = written(&shell_with(&[("clip.png", &clip)]), "clip.png --faces=fill");
        let frames = file::decode_animation(&bytes, &control)?.unwrap().animation.frames;
        let reds: Vec<_> = frames.into_iter().map(|it| red_at(&it.image.into(), NOSE)).collect();
        assert_eq!(reds, [0.0; 3]);
        Ok(())
    }
}

mod upgraded {
    use gpublur::Overlap;

    use super::*;

    #[pollster::test]
    async fn the_later_region_shows() -> Result<()> {
        let mut options = with_regions("later")?;
        options.overlap = Overlap::Later;
        assert_gives(options, "later").await.map(drop)
    }

    #[pollster::test]
    async fn invisible_colour_is_kept() -> Result<()> {
        let mut options = with_regions("invisible kept")?;
        options.keep_invisible = true;
        assert_gives(options, "invisible kept").await.map(drop)
    }

    #[pollster::test]
    async fn a_kernel_of_a_small_sum_is_divided() -> Result<()> {
        let stencil = Stencil::parse_custom("-1 0 1.125")?.with_normalize(true)?;
        assert_gives(stencil.into(), "small sum divided").await?;
        let output = filtered(&shell_with(&[]), "line --kernel -1_0_1.125 --normalize true");
        assert_answer(&output, "small sum divided");
        Ok(())
    }

    #[test]
    fn a_file_gets_quality_90_and_webp_is_lossless() -> Result<()> {
        let as_before = |format| Saving::new(format).with_quality(90).lossy(false);
        assert_eq!(jpeg_step(&saved("rgb-lossy.jpg", as_before(Format::Jpeg))?), 3);
        assert!(!is_lossy_webp(&saved("rgba-lossy.webp", as_before(Format::Webp))?));
        Ok(())
    }

    #[test]
    fn a_blur_is_manhattan() {
        let named = region_file(r#"{"filter":"manhattan","radius":4}"#);
        let output = filtered(&shell_with(&[("named.json", &named)]), "grey --regions named.json");
        assert_answer(&output, "manhattan region");
    }
}
