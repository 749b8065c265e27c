use super::*;
use crate::data::array::{Array, Values};

fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': {shape}}}\n");
    [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header.as_bytes(), data].concat()
}

#[track_caller]
fn assert_holds(file: &[u8], shape: &[usize], values: impl Into<Values>) {
    assert_eq!(decode(file).unwrap().content, Array::new(shape, values).unwrap().into());
}

#[test]
fn numpys_files_are_read_in_each_version_and_order() {
    let singles: Vec<f32> = (0..24_u8).map(f32::from).collect();
    let doubles: Vec<f64> = (0..24_u8).map(f64::from).collect();
    assert_holds(&fixture("cube.npy"), &[2, 3, 4], singles.clone());
    assert_holds(&fixture("cube-version-2.npy"), &[2, 3, 4], singles);
    assert_holds(&fixture("cube-version-3.npy"), &[2, 3, 4], doubles.clone());
    assert_holds(&fixture("line.npy"), &[24], doubles);
    let python_2 = npy("|u1", "True", "(2L, 3L)", &[1, 4, 2, 5, 3, 6]);
    assert_holds(&python_2, &[2, 3], vec![1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[test]
fn every_number_type_is_read_in_either_byte_order() {
    let cases: [(&str, &[u8], Values); 12] = [
        ("b1", &[1], vec![1.0_f32].into()),
        ("f2", &[0xbe, 0], vec![-1.5_f32].into()),
        ("u1", &[254], vec![254.0_f32].into()),
        ("i1", &[254], vec![-2.0_f32].into()),
        ("u2", &[255, 254], vec![65534.0_f32].into()),
        ("i2", &[255, 254], vec![-2.0_f32].into()),
        ("u4", &[255, 255, 255, 254], vec![4_294_967_294.0_f64].into()),
        ("i4", &[255, 255, 255, 254], vec![-2.0_f64].into()),
        ("u8", &[128, 0, 0, 0, 0, 0, 0, 0], vec![2.0_f64.powi(63)].into()),
        ("i8", &(-2_i64).to_be_bytes(), vec![-2.0_f64].into()),
        ("f4", &[0x3f, 0xc0, 0, 0], vec![1.5_f32].into()),
        ("f8", &0.1_f64.to_be_bytes(), vec![0.1_f64].into()),
    ];
    for (code, big, values) in cases {
        let little: Vec<u8> = big.iter().rev().copied().collect();
        assert_holds(&npy(&format!(">{code}"), "False", "(1,)", big), &[1], values.clone());
        assert_holds(&npy(&format!("<{code}"), "False", "(1,)", &little), &[1], values);
    }
}

#[test]
fn anything_else_is_refused_by_name() {
    for (descr, name) in [
        ("<f16", "long double"),
        ("<c8", "complex64"),
        ("<U3", "string"),
        ("|O", "object"),
        ("<M8[ns]", "datetime64"),
    ] {
        assert_refused(&npy(descr, "False", "(1,)", &[0; 16]), name);
    }
    for (shape, cause) in [
        ("()", "1 to 6 axes"),
        ("(1, 1, 1, 1, 1, 1, 1)", "1 to 6 axes"),
        ("(0, 3)", "empty axis"),
        ("(-1,)", "header"),
        ("(5,)", "cut short"),
        ("(4294967296, 4294967296)", "the limit is"),
    ] {
        assert_refused(&npy("<f4", "False", shape, &[0; 16]), cause);
    }
    assert_refused(&fixture("records.npy"), "structured");
    assert_refused(b"\x93NUMPY\x04\0", "version 4.0");
}

#[test]
fn arrays_are_written_as_numpy_writes_them() {
    for name in ["cube.npy", "line.npy"] {
        let content = decode(&fixture(name)).unwrap().content;
        assert_eq!(encode(&content, Format::Npy, None).unwrap().bytes, fixture(name));
        let refusal = encode(&content, Format::Png, None).unwrap_err().to_string();
        assert!(
            refusal.starts_with("An array can be saved as npy") && refusal.ends_with("not as png.")
        );
    }
}

#[test]
fn an_image_is_written_as_its_samples() {
    let colour = saved(&shallow(2, 3, &[1, 2, 3, 4, 5, 6]), Format::Npy).bytes;
    assert!(position(&colour, b"'|u1'").is_some());
    assert_holds(&colour, &[1, 2, 3], vec![1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let grey = saved(&deep(1, 1, &[258, 65535]), Format::Npy).bytes;
    assert_holds(&grey, &[2, 1], vec![258.0_f32, 65535.0]);
}
