//! Answers that come from outside the crate: worked by hand, or made by SciPy and astropy.

use gpublur::{Backend, Edge, Light, Options, Stencil};
use serde_json::{Value, from_value};

use crate::support::*;

#[async_test]
async fn worked_arrays() {
    for backend in BACKENDS {
        let engine = &mut lent_engine(backend, plain()).await;
        let manhattan = || Stencil::manhattan(1).unwrap();
        let pair = output(engine, &array(&[1, 2], vec![0_f32, 1.0]), manhattan()).await;
        assert_close(&pair, &[1.0 / 6.0, 5.0 / 6.0], 1e-6, &backend);

        let point = array(&[3, 3], vec![0_f32, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
        let (corner, side) = (1.0 / 15.0, 1.0 / 9.0);
        let expected = [corner, side, corner, side, 5.0 / 11.0, side, corner, side, corner];
        assert_close(&output(engine, &point, manhattan()).await, &expected, 1e-6, &backend);

        let plus = [0.0, 0.2, 0.0, 0.2, 0.2, 0.2, 0.0, 0.2, 0.0];
        assert_close(
            &output(engine, &point, at_edge(Stencil::disc(1), Edge::Constant)).await,
            &plus,
            1e-6,
            &backend,
        );

        let nan = f64::NAN;
        let holed = array(&[7], vec![0.0, f32::NAN, 0.0, 0.0, 0.0, 0.0, 0.0]);
        let spread = output(engine, &holed, Stencil::mean(1).unwrap()).await;
        assert_close(&spread, &[nan, nan, nan, 0.0, 0.0, 0.0, 0.0], 0.0, &backend);

        let slope = Stencil::custom(vec![vec![-1.0, 0.0, 1.0]]).unwrap();
        let squares = array(&[1, 4], vec![0_f32, 1.0, 4.0, 9.0]);
        assert_close(&output(engine, &squares, slope).await, &[1.0, 4.0, 8.0, 5.0], 1e-5, &backend);
    }
}

#[async_test]
async fn worked_images() {
    for backend in BACKENDS {
        let engine = &mut lent_engine(backend, plain()).await;
        let mean = Options::from(at_edge(Stencil::mean(1), Edge::Nearest));
        assert_eq!(
            output(engine, &image(5, 1, 1, vec![0_u8, 0, 2, 0, 0]), mean.clone()).await,
            [0.0, 1.0, 1.0, 1.0, 0.0]
        );

        let beside_clear_red = image(2, 1, 4, vec![255_u8, 255, 255, 255, 255, 0, 0, 0]);
        let white = output(engine, &beside_clear_red, mean.clone()).await;
        assert_eq!(white, [255.0, 255.0, 255.0, 170.0, 255.0, 255.0, 255.0, 85.0]);

        let (step, mut linear) = (image(2, 1, 1, vec![0_u8, 255]), mean.clone());
        linear.light = Light::Linear;
        assert_eq!(output(engine, &step, mean).await, [85.0, 170.0]);
        assert_eq!(output(engine, &step, linear).await, [156.0, 213.0]);

        let mut grey = Options::from(Stencil::mean(0).unwrap());
        grey.grey = true;
        let luma = output(engine, &image(2, 1, 3, vec![255_u8, 0, 0, 0, 255, 0]), grey).await;
        assert_eq!(luma, [54.0, 54.0, 54.0, 182.0, 182.0, 182.0]);
    }
}

#[async_test]
async fn scipy_agrees() {
    type Case =
        (Vec<usize>, Vec<f64>, Vec<usize>, Vec<Vec<f64>>, Vec<f64>, Vec<(String, Edge, Vec<f64>)>);
    let cases: Vec<Case> =
        serde_json::from_str(include_str!("../fixtures/scipy/cases.json")).unwrap();
    assert_eq!(cases.len(), 3);
    for backend in BACKENDS {
        let (forced, tolerance) = match backend {
            Backend::Gpu => (only(gpublur::testing::Method::General), 1e-5),
            _ => (plain(), 1e-12),
        };
        let engine = &mut lent_engine(backend, forced).await;
        for (shape, sigma, radius, kernel, values, outputs) in &cases {
            for (filter, edge, expected) in outputs {
                let stencil = match filter.as_str() {
                    "gaussian" => Stencil::gaussian(sigma.clone()),
                    "box" => Stencil::mean(radius.clone()),
                    _ => Stencil::custom(kernel.clone()),
                };
                let got =
                    output(engine, &array(shape, values.clone()), at_edge(stencil, *edge)).await;
                assert_close(&got, expected, 99.0 * tolerance, &(backend, shape, filter, edge));
            }
        }
    }
}

fn stencil_of(options: &Value) -> gpublur::Result<Stencil> {
    let number = |key: &str| options[key].as_f64();
    let radius = || from_value::<Vec<usize>>(options["radius"].clone()).unwrap();
    let mut stencil = match (options["filter"].as_str(), number("sigma")) {
        (Some("median"), _) => Stencil::median(radius()),
        (Some("minimum"), _) => Stencil::minimum(radius()),
        (Some("maximum"), _) => Stencil::maximum(radius()),
        (Some("motion"), _) => Stencil::motion(number("length").unwrap(), number("angle").unwrap()),
        (Some("unsharp"), Some(sigma)) => Stencil::unsharp(sigma, number("amount").unwrap()),
        (_, Some(sigma)) => Stencil::gaussian(sigma),
        _ => Stencil::parse_custom(&options["kernel"].to_string()),
    }?
    .with_normalize(options["normalize"] != false)?
    .with_edge(from_value(options["edge"].clone()).unwrap())?
    .with_steps(number("steps").unwrap_or(1.0) as usize)?;
    if let Some(cval) = number("cval") {
        stencil = stencil.with_cval(cval)?;
    }
    if options["nan"] == "ignore" { stencil.ignoring_nan() } else { Ok(stencil) }
}

#[async_test]
async fn scipy_and_astropy_agree_on_each_option() {
    type Numbers = Vec<Option<f64>>;
    type Group = (Vec<usize>, Numbers, Vec<(Value, Numbers, f64)>);
    let groups: Vec<Group> =
        serde_json::from_str(include_str!("../fixtures/scipy/options.json")).unwrap();
    assert!(groups.iter().map(|group| group.2.len()).sum::<usize>() > 200);
    let floats = |all: &Numbers| all.iter().map(|it| it.unwrap_or(f64::NAN)).collect::<Vec<_>>();
    for backend in BACKENDS {
        let engine = &mut lent_engine(backend, plain()).await;
        for (shape, values, cases) in &groups {
            for (options, expected, tolerance) in cases {
                let (content, asked) =
                    (array(shape, floats(values)), stencil_of(options).unwrap().into());
                let got = numbers(&engine.filter(&content, &asked).await.unwrap().content);
                assert_close(&got, &floats(expected), 99.0 * tolerance, &(backend, shape, options));
                if backend == Backend::Gpu {
                    let singles = array(
                        shape,
                        Vec::from_iter(floats(values).into_iter().map(|it| it as f32)),
                    );
                    let got = numbers(&engine.filter(&singles, &asked).await.unwrap().content);
                    assert_close(&got, &floats(expected), 99e-5, &(shape, options));
                }
            }
        }
    }
}
