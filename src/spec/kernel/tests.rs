//! Kernels as people type them, and text that must be refused.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::text::parse;

#[test]
fn one_kernel_in_many_spellings() {
    let expected = vec![vec![0.25, -1.0, 0.0], vec![2.0, 0.5, 3.0], vec![0.0, 1.5, 4.0]];
    for text in [
        "0.25 -1 0\n2 0.5 3\n0 1.5 4",
        "\u{feff}\r\n  .25\t\t−1\t0\r\n\r\n+2\u{a0}5e-1 3.\r\n0 1.5 4\r\n\r\n",
        "0.25,-1,0,\r2, 0.5,\t3\r0 , 1.5 , 4\r,,",
        "0,25;-1;0\n2; 0,5; 3;\n;;\n0;1,5;4",
        "0,25\t-1\t0\n2\t0,5\t3\n0\t1,5\t4",
        "\"0,25\",-1,0\n2,\"0,5\",3\n\"0\",\"1,5\",\"4\"",
        ",,,\n,0.25,-1,0\n,2,0.5,3\n,0,1.5,4",
        "```text\n0.25 -1 0;\n2 0.5 3;\n0 1.5 4\n```",
        "1/4 -1 0\n2 1 / 2 3\n0 3/2 4",
        "1/4 -1 0 / 2 1/2 3 / 0 3/2 4",
        "0.25,-1,0;2,0.5,3;0,1.5,4",
        "# weights\n| 0.25 | -1 | 0 | // top\n| 2 | 0.5 | 3 |\n| 0 | 1.5 | 4 |",
        "[0.25 -1 0; 2 0.5 3; 0 1.5 4];",
        "[[1 / 4, -1, 0], [2, 0.5, 3], [0, 1.5, 4],]",
        "[[ 0.25 -1.\n 0. ]\n [2. 0.5 3.]\n [0. 1.5 4.]]",
        "(0.25, -1, 0), (2, 0.5, 3), (0, 1.5, 4)",
        "float k[3][3] = {{0.25f, -1, 0}, {2, .5f, 3}, {0, 1.5f, 4}};",
        "k = np.array([[1, -4, 0], [8, 2, 12], [0, 6, 16]], dtype=np.float32) / 4",
        "1/4 × [1 -4 0\n8 2 12\n0 6 16]",
    ] {
        assert_eq!(parse(text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn single_rows_and_columns() {
    assert_eq!(parse("5"), Ok(vec![vec![5.0]]));
    for text in [
        "1,2,1",
        "1;2;1",
        "[1, 2, 1]",
        "1,000;2,000;1,000",
        "[[1 2 1]]",
        "c(1, 2, 1)",
        "np.float32((1, 2, 1))",
        "kernel [1 2 1]",
        "vec![1, 2, 1]",
    ] {
        assert_eq!(parse(text), Ok(vec![vec![1.0, 2.0, 1.0]]), "{text}");
    }
    for text in ["1\n2\n1", "[[1], [2], [1]]", "1 / 2 / 1"] {
        assert_eq!(parse(text), Ok(vec![vec![1.0], vec![2.0], vec![1.0]]), "{text}");
    }
}

#[test]
fn a_fault_is_named_with_its_row() {
    for (text, words) in [
        (" \n", "empty"),
        ("1 2 1\n\n2 4\n1 2 1", "Row 2 of the kernel has 2 numbers, but row 1 has 3"),
        ("1 2\n3 4\n5 6", "Row 1 of the kernel has 2 numbers"),
        ("1 2 1\n1 2 1", "ends at row 2"),
        ("1 1 1\n1 x 1\n1 1 1", "Row 2 of the kernel has “x”"),
        ("1\n1\nNaN", "Row 3 of the kernel has “NaN”"),
        (",1,\n1,1,1\n,1,", "Row 1 of the kernel has an empty cell"),
        ("1\t1\t1\t#N/A\t1", "Row 1 of the kernel has “#N/A”"),
        ("1;1;1\n1;1 200;1\n1;1;1", "Row 2 of the kernel has “1 200”"),
        ("1 1/0 1", "“1/0”, which is not a finite number"),
        ("1,1,1\n1,,1\n1,1,1", "Row 2 of the kernel has an empty cell"),
        ("1 1 1\n1 1,000 1\n1 1 1", "Row 2 of the kernel is ambiguous"),
        ("0,5;1.000;0,5", "Row 1 of the kernel is ambiguous"),
        ("0,5, 1, 0,5", "Row 1 of the kernel is ambiguous"),
        ("[1; 2; 1]", "Row 1 of the kernel is ambiguous"),
        ("[[1 2 1], 2 4 2], [1 2 1]]", "Row 2 of the kernel lacks one of its brackets"),
        ("[1 2 1", "never closed"),
        ("np.ones((3, 3, 3)) / 9", "calls “ones”"),
        ("k = ones(3)", "calls “ones”"),
        ("np.eye([3])", "calls “eye”"),
        ("[1 2 1]\n2 4 2", "outside its brackets"),
        ("1 2 1\n[2 4 2]", "outside its brackets"),
        (&"1 ".repeat(1027), "Row 1 of the kernel has 1027 numbers; the limit is 1025"),
        (&"1\n".repeat(1027), "1027 rows; the limit is 1025"),
    ] {
        let message = parse(text).expect_err(text).to_string();
        assert!(message.contains(words), "{text}: {message}");
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_gives_a_sound_kernel_or_a_sentence(text in r#"[-0-3 ,;./\n\t\[\](){}=*e"é×]{0,14}"#) {
        match parse(&text) {
            Ok(rows) => {
                prop_assert!(rows.len() % 2 == 1 && rows[0].len() % 2 == 1);
                prop_assert!(rows.iter().all(|row| row.len() == rows[0].len()));
                prop_assert!(rows.iter().flatten().all(|weight| weight.is_finite()));
            }
            Err(error) => prop_assert!(error.to_string().ends_with('.')),
        }
    }
}
