//! Channels, depths, alpha and light.

use gpublur::testing::{Forced, Method};
use gpublur::{Backend, Edge, Light, Options, Stencil};

use crate::support::*;

fn fft() -> Forced {
    Forced { fft_size: Some([64, 64]), ..only(Method::Fft) }
}

#[async_test]
async fn every_layout_is_within_one_level() {
    for backend in [Backend::Gpu, Backend::Cpu] {
        let engine = &mut lent_engine(backend, plain()).await;
        for (channels, is_deep) in
            (1..=4).flat_map(|channels| [(channels, false), (channels, true)])
        {
            for (grey, light, edge) in [
                (false, Light::Stored, Edge::Renormalize),
                (true, Light::Linear, Edge::Constant),
                (false, Light::Linear, Edge::Wrap),
            ] {
                let mut options =
                    Options::from(at_edge(Stencil::manhattan(1), edge).with_steps(2).unwrap());
                (options.grey, options.light) = (grey, light);
                conforms(engine, &noisy_image(23, 17, channels, is_deep), options).await;
            }
        }
    }
}

#[async_test]
async fn flat_images_stay_flat() {
    for (backend, forced) in [
        (Backend::Gpu, fft()),
        (Backend::Gpu, only(Method::General)),
        (Backend::Cpu, fft()),
        (Backend::Cpu, plain()),
    ] {
        let engine = &mut lent_engine(backend, forced).await;
        for pixel in [[51_u8, 51, 51, 2], [255; 4], [1, 128, 254, 1]] {
            let flat = image(30, 20, 4, pixel.repeat(600));
            for (radius, light) in [(0, Light::Stored), (3, Light::Linear), (500, Light::Stored)] {
                let mut options = Options::from(Stencil::manhattan(radius).unwrap());
                options.light = light;
                assert_eq!(
                    filter(engine, &flat, options).await.content,
                    flat,
                    "{backend:?} {radius}"
                );
            }
        }
    }
}

#[async_test]
async fn white_stays_white_under_any_alpha_and_hidden_colour_stays_hidden() {
    let pixel = |x: u8| if x < 40 { [255, 0, 0, 0] } else { [255, 255, 255, x - 40] };
    let ramp = image(250, 4, 4, (0..250).flat_map(pixel).collect::<Vec<u8>>().repeat(4));
    for (backend, forced) in
        [(Backend::Gpu, fft()), (Backend::Cpu, fft()), (Backend::Serial, plain())]
    {
        let engine = &mut lent_engine(backend, forced).await;
        let blurred = output(engine, &ramp, Stencil::gaussian(4.0).unwrap()).await;
        for pixel in blurred.chunks(4) {
            assert!(pixel[..3] == [255.0; 3] || pixel == [0.0; 4], "{backend:?} {pixel:?}");
        }
    }
}

#[async_test]
async fn faint_16_bit_alpha_keeps_its_colour_beside_solid_pixels() {
    let pixel = |x: u16| [x * 500, if x < 10 { 65_535 } else { 2 }];
    let faint = image(120, 40, 2, (0..120).flat_map(pixel).collect::<Vec<u16>>().repeat(40));
    for (backend, forced) in [(Backend::Gpu, plain()), (Backend::Cpu, fft())] {
        conforms(&mut engine(backend, forced).await, &faint, Stencil::manhattan(16).unwrap()).await;
    }
}

#[async_test]
async fn edge_detection_leaves_alpha_as_it_was() {
    let step = image(3, 1, 2, vec![0_u8, 255, 0, 255, 90, 255]);
    for backend in BACKENDS {
        let slope = Stencil::custom(vec![vec![-1.0, 0.0, 1.0]]).unwrap();
        assert_eq!(
            output(&mut engine(backend, plain()).await, &step, slope).await,
            [0.0, 255.0, 90.0, 255.0, 90.0, 255.0]
        );
    }
}
