//! Kernels as people type them, and text that must be refused.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::base::error::Result;

/// The rows of all slices.
fn parse(text: &str) -> Result<Vec<Vec<f64>>> {
    Ok(super::parse(text)?.concat())
}

#[test]
fn even_sides_and_three_axes() {
    for text in ["1 2\n3 4", "[[1,2],[3,4]]", "[1 2; 3 4]", "1\t2\n3\t4", "2x2: 1,2,3,4"] {
        assert_eq!(super::parse(text), Ok(vec![vec![vec![1.0, 2.0], vec![3.0, 4.0]]]), "{text}");
    }
    let slices = vec![vec![vec![1.0, 2.0]], vec![vec![3.0, 4.0]], vec![vec![5.0, 6.0]]];
    for text in [
        "[[[1, 2]], [[3, 4]], [[5, 6]]]",
        "array([[[1., 2.]],\n\n       [[3., 4.]],\n\n       [[5., 6.]]])",
        "tensor([[[[[2, 4]], [[6, 8]], [[10, 12]]]]]) / 2",
    ] {
        assert_eq!(super::parse(text).as_ref(), Ok(&slices), "{text}");
    }
}

#[test]
fn one_kernel_in_many_spellings() {
    let expected = vec![vec![0.25, -1.0, 0.0], vec![2.0, 0.5, 3.0], vec![0.0, 1.5, 4.0]];
    for text in [
        "0.25 -1 0\n2 0.5 3\n0 1.5 4",
        "\u{feff}\r\n  .25  −1 0\r\n\r\n+2\u{a0}5e-1 3.\r\n0 1.5 4\r\n\r\n",
        "0.25,-1,0,\r2, 0.5,\t3\r0 , 1.5 , 4\r,,",
        "0,25;-1;0\n2; 0,5; 3;\n\n0;1,5;4",
        "0,25\t-1\t0\n2\t0,5\t3\n0\t1,5\t4",
        "\"0,25\",-1,0\n2,\"0,5\",3\n\"0\",\"1,5\",\"4\"",
        "0.25,-1,\n2,0.5,3\n,1.5,4\n",
        "sep=;\r\n0,25;-1;\r\n2;0,5;3\r\n;1,5;4\r\n;;\r\n;;\r\n",
        "0.25,-1,0,\r\r\n2,0.5,3,\r\r\n0,1.5,4,\r\r\n",
        "0.25\t-1\t0\t\n2\t0.5\t3\t\n0\t1.5\t4\t\n",
        "\t0.25 -1 0\n\t2 0.5 3\n\t0 1.5 4",
        "0.25,\t-1,\t0\n2,\t0.5,\t3\n0,\t1.5,\t4",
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
        "h =\n\n   0.2500  -1.0000   0\n   2   0.5   3\n   0   1.5   4\n",
        "ans =\n\n   1.0e-01 *\n\n   2.5 -10 0\n 20 5 30\n 0 15 40",
        "Out[3]:\narray([[0.25, -1, 0],\n       [2, 0.5, 3],\n       [0, 1.5, 4]], dtype=float32)",
        "tensor([[[[0.25, -1, 0], [2, 0.5, 3], [0, 1.5, 4]]]], device='cuda:0')",
        "import numpy as np\n>>> k = (1 / 4) * np.array([[1, -4, 0], [8, 2, 12], [0, 6, 16]], np.float64)",
        "0.25\t-1\t0\t\t# top\n2\t0.5\t3\t\t# middle\n0\t1.5\t4\t\t# bottom",
        "| 1 / 4 | -1 |  |\n| 2 | 0.5 | 3 |\n|  | 1.5 | 4 |",
        "0.25 -1 0 | 2 0.5 3 | 0 1.5 4",
        "/* weights */\nfloat k[3][3] = {0.25, -1, 0, 2, 0.5, 3, 0, 1.5, 4};",
        "% weights\nMy kernel\nh = [0.25 -1 0; 2 0.5 3; 0 1.5 4]; % done",
        "np.array([[1, -4, 0], [8, 2, 12], [0, 6, 16]], dtype='f4', order='C') / (8/2)",
        "3x3: 0.25,-1,0 2,0.5,3 0,1.5,4",
        "3×3 Matrix{Float64}:\n 0.25 -1.0 0.0\n 2.0 0.5 3.0\n 0.0 1.5 4.0",
        "25%\t-100%\t0%\n200%\t50%\t300%\n0%\t150%\t400%",
        "0.25\t-1\t\r\n2\t0.5\t3\r\n\t1.5\t4\r\n",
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
        "new Uint8Array([1, 2, 1])",
        "floatArrayOf(1f, 2f, 1f)",
        "std::vector<float> k{1, 2, 1};",
        "const k = [1, 2, 1] as const;",
    ] {
        assert_eq!(parse(text), Ok(vec![vec![1.0, 2.0, 1.0]]), "{text}");
    }
    for text in [
        "1\n2\n1",
        "1\r\n2\r\n1\r\n\r\n",
        "# taps\n1\n# middle\n2\n1\n",
        "h =\n\n 1\n 2\n 1\n\n\n",
        "[[1], [2], [1]]",
        "1 / 2 / 1",
    ] {
        assert_eq!(parse(text), Ok(vec![vec![1.0], vec![2.0], vec![1.0]]), "{text}");
    }
}

#[test]
fn a_spreadsheets_blank_cells_are_zeros_wherever_they_lie() {
    for (mask, separator) in (1..512).flat_map(|mask| ["\t", ",", ";"].map(|it| (mask, it))) {
        let cells = [0, 3, 6].map(|row| [0, 1, 2].map(|column| mask >> (row + column) & 1 == 1));
        let row = |row: [bool; 3]| row.map(|it| if it { "1" } else { "" }).join(separator) + "\r\n";
        let (text, expected) =
            (cells.map(row).concat(), cells.map(|it| it.map(f64::from).to_vec()));
        assert_eq!(parse(&text), Ok(expected.to_vec()), "{text:?}");
    }
    for (text, width, expected) in [
        ("\t-1\t1", 3, &[0.0, -1.0, 1.0][..]),
        ("-1,1,", 3, &[-1.0, 1.0, 0.0]),
        ("-1,1", 2, &[-1.0, 1.0]),
        ("1,0\n0,-1", 2, &[1.0, 0.0, 0.0, -1.0]),
        ("1\t\n\t", 2, &[1.0, 0.0, 0.0, 0.0]),
        ("1\t\t2\t\t1", 5, &[1.0, 0.0, 2.0, 0.0, 1.0]),
        ("-1\n\n1", 1, &[-1.0, 0.0, 1.0]),
        ("\r\n-1\r\n1\r\n", 1, &[0.0, -1.0, 1.0]),
        ("1\n\n\n", 1, &[1.0, 0.0, 0.0]),
        ("\"0,5\"\n\"\"\n\"0,5\"", 1, &[0.5, 0.0, 0.5]),
    ] {
        assert_eq!(parse(text), Ok(expected.chunks(width).map(Vec::from).collect()), "{text:?}");
    }
}

#[test]
fn a_stated_size_decides_the_rows() {
    assert_eq!(parse("3x1: 1,2,1"), Ok(vec![vec![1.0, 2.0, 1.0]]));
    assert_eq!(parse("1x3: 1,2,1"), Ok(vec![vec![1.0], vec![2.0], vec![1.0]]));
    assert_eq!(parse("1×3 Matrix{Int64}:\n 1 2 1"), Ok(vec![vec![1.0, 2.0, 1.0]]));
}

#[test]
fn the_largest_kernel_fits_the_limit_on_text() {
    let row = format!("[{}],\r\n", ["-1.234567890123456789e-05"; 1025].join(", "));
    assert_eq!(parse(&format!("[{}]", row.repeat(1025))).map(|rows| rows.len()), Ok(1025));
}

#[test]
fn a_fault_is_named_with_its_row() {
    for (text, words) in [
        (" \n", "empty"),
        ("1 2 1\n\n2 4\n1 2 1", "Row 2 of the kernel has 2 numbers, but row 1 has 3"),
        ("0,5, 0,5", "ambiguous: its commas"),
        ("1 000\t2 000", "“1 000” in column 1"),
        ("1 000\n2 000", "“1 000” may be one number or two"),
        ("1 000,2 000", "may be one number or two"),
        ("1\u{a0}200\n2\u{202f}400", "“1\u{a0}200” in column 1"),
        ("1 1/2", "“1 1/2” may be one number or two"),
        ("1\t1 1/2\t1", "“1 1/2” in column 2"),
        ("1\t2\t1\n###\t4\t2\n1\t2\t1", "Row 2 of the kernel has “###” in column 1"),
        ("1,2,####", "“####” in column 3"),
        ("1\n###\n1", "Row 2 of the kernel has “###”"),
        ("1;1\n#Н/Д;1", "Row 2 of the kernel has “#Н/Д”"),
        (",0,1\n0,5,6\n1,7,8", "may only number the others"),
        ("1 1 1\n1 x 1\n1 1 1", "Row 2 of the kernel has “x”"),
        ("1\n1\nNaN", "Row 3 of the kernel has “NaN”"),
        ("1\t1\t1\t#N/A\t1", "Row 1 of the kernel has “#N/A”"),
        ("1;1;1\n1;1 200;1\n1;1;1", "Row 2 of the kernel has “1 200”"),
        ("1 1/0 1", "“1/0” in column 2, which is not a finite number"),
        ("1 1 1\n1 1,000 1\n1 1 1", "“1,000” in column 2, which is ambiguous"),
        ("0,5;1.000;0,5", "“0,5” in column 1, which is ambiguous"),
        ("0,5, 1, 0,5", "ambiguous: its commas"),
        ("[1; 2; 1]", "Row 1 of the kernel is ambiguous"),
        ("[[1 2 1], 2 4 2], [1 2 1]]", "Row 2 of the kernel lacks a bracket"),
        ("[1 2 1", "never closed"),
        ("np.ones((3, 3, 3)) / 9", "calls “ones”"),
        ("k = ones(3)", "calls “ones”"),
        ("np.eye([3])", "calls “eye”"),
        ("[1 2 1]\n2 4 2", "outside its brackets"),
        ("1 2 1\n[2 4 2]", "outside its brackets"),
        ("[1 2 1]'", "“'”"),
        ("np.array([[1, 2, 1]]).T", "“.T”"),
        ("np.flip(np.array([[1,0,-1]]))", "calls “flip”"),
        ("t(c(1, 2, 1))", "calls “t”"),
        ("np.matrix_transpose([[1, 2, 1]])", "calls “matrix_transpose”"),
        ("Transpose[{{1, 2, 1}}]", "calls “Transpose”"),
        ("a * [1 2 1]", "“a *”"),
        ("k *= [1 2 1]", "“k *=”"),
        ("[1 2 1] ** 2", "“** 2”"),
        ("np.array([1, 2, 1]) // 2", "“// 2”"),
        ("np.array([1, 2, 1], ndmin=3)", "“ndmin=3”"),
        ("np.array([1, 2, 1]) // 2  # half", "“// 2”"),
        ("1//4 1//2 1//4", "“1//4”"),
        ("1 1/2 [1 2 1]", "“1 1/2”"),
        ("(3) [1, 2, 1]", "“(3)”"),
        ("np.flip(m=[[1, 0, -1]])", "calls “flip”"),
        ("matrix(1/9, 3, 3)", "calls “matrix”"),
        ("new Array(9)", "calls “new Array”"),
        ("[1/9]*9", "is repeated"),
        ("{(1.0f/4), (2.0f/4), (1.0f/4)}", "may be a row or only a number"),
        ("[1 2 1] transposed", "“transposed”"),
        ("2 4 2\nk = [1 2 1]", "“2 4 2”"),
        ("[1 2 1]' * [1 2 1]", "“' *” is code"),
        ("[[[1], [2]], [[1]]]", "Slice 2 of the kernel has 1 row"),
        ("[[[[1]], [[2]]], [[[3]], [[4]]]]", "four axes"),
        ("0,25\n0,5\n0,25", "ambiguous: its commas"),
        ("1\n\t1\n\t\t1", "Row 2 of the kernel has 2 numbers"),
        ("1\n2\n1\n\n\n", "blanks at an end"),
        ("1,2,1,\n2,4,2,\n1,2,1,\n,,,", "blanks at an end"),
        ("\n\n1\n2\n1", "blanks at an end"),
        ("3x3: 1,2,1", "3 wide and 3 high, but it has 3 numbers"),
        (&"1\n".repeat(40_000_000), "80 MB; the limit is 32 MB"),
        (&"1\n".repeat(3_000_000), "too many cells"),
        (&"1 ".repeat(16_387), "16387×1; the limit is 16385"),
        (&"1 1 1\n".repeat(1027), "3×1027; the limit is 1025"),
    ] {
        let message = parse(text).expect_err(text).to_string();
        assert!(message.contains(words), "{text:.99}: {message}");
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
    fn any_text_gives_a_sound_kernel_or_a_sentence(text in r#"[-0-3 ,;./\n\t\[\](){}=*e"é×x:%'|#]{0,14}"#) {
        match parse(&text) {
            Ok(rows) => {
                prop_assert!(!rows.is_empty() && !rows[0].is_empty());
                prop_assert!(rows.iter().all(|row| row.len() == rows[0].len()));
                prop_assert!(rows.iter().flatten().all(|weight| weight.is_finite()));
            }
            Err(error) => prop_assert!(error.to_string().ends_with('.')),
        }
    }
}
