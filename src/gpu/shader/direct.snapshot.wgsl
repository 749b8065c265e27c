fn sum_block(at: vec3i) {
let down = params.grid.pitch >> 2u; let deep = down * params.grid.size.y;
let here = (row_start(at.z, at.y) + at.x) >> 2u;
var sum0_0 = vec4f();
var sum0_1 = vec4f();
var sum0_2 = vec4f();
var sum0_3 = vec4f();
{
let quad0 = input4[here + 0 * deep + -1 * down + -1];
let quad1 = input4[here + 0 * deep + -1 * down];
let quad2 = input4[here + 0 * deep + -1 * down + 1];
let value0 = quad0[3];
let value1 = quad1[0];
let value2 = quad1[1];
let value3 = quad1[2];
let value4 = quad1[3];
let value5 = quad2[0];
let term0 = vec4(value1, value2, value3, value4);
let term1 = vec4(value0, value1, value2, value3) + vec4(value2, value3, value4, value5);
sum0_0 = sum0_0 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
}
{
let quad0 = input4[here + 0 * deep + 0 * down + -1];
let quad1 = input4[here + 0 * deep + 0 * down];
let quad2 = input4[here + 0 * deep + 0 * down + 1];
let value0 = quad0[3];
let value1 = quad1[0];
let value2 = quad1[1];
let value3 = quad1[2];
let value4 = quad1[3];
let value5 = quad2[0];
let term0 = vec4(value1, value2, value3, value4);
let term1 = vec4(value0, value1, value2, value3) + vec4(value2, value3, value4, value5);
sum0_0 = sum0_0 + term0 * params.weights[(0 + 0) / 4][(0 + 0) % 4] + term1 * params.weights[(0 + 1) / 4][(0 + 1) % 4];
sum0_1 = sum0_1 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
}
{
let quad0 = input4[here + 0 * deep + 1 * down + -1];
let quad1 = input4[here + 0 * deep + 1 * down];
let quad2 = input4[here + 0 * deep + 1 * down + 1];
let value0 = quad0[3];
let value1 = quad1[0];
let value2 = quad1[1];
let value3 = quad1[2];
let value4 = quad1[3];
let value5 = quad2[0];
let term0 = vec4(value1, value2, value3, value4);
let term1 = vec4(value0, value1, value2, value3) + vec4(value2, value3, value4, value5);
sum0_1 = sum0_1 + term0 * params.weights[(0 + 0) / 4][(0 + 0) % 4] + term1 * params.weights[(0 + 1) / 4][(0 + 1) % 4];
sum0_0 = sum0_0 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
sum0_2 = sum0_2 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
}
{
let quad0 = input4[here + 0 * deep + 2 * down + -1];
let quad1 = input4[here + 0 * deep + 2 * down];
let quad2 = input4[here + 0 * deep + 2 * down + 1];
let value0 = quad0[3];
let value1 = quad1[0];
let value2 = quad1[1];
let value3 = quad1[2];
let value4 = quad1[3];
let value5 = quad2[0];
let term0 = vec4(value1, value2, value3, value4);
let term1 = vec4(value0, value1, value2, value3) + vec4(value2, value3, value4, value5);
sum0_2 = sum0_2 + term0 * params.weights[(0 + 0) / 4][(0 + 0) % 4] + term1 * params.weights[(0 + 1) / 4][(0 + 1) % 4];
sum0_1 = sum0_1 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
sum0_3 = sum0_3 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
}
{
let quad0 = input4[here + 0 * deep + 3 * down + -1];
let quad1 = input4[here + 0 * deep + 3 * down];
let quad2 = input4[here + 0 * deep + 3 * down + 1];
let value0 = quad0[3];
let value1 = quad1[0];
let value2 = quad1[1];
let value3 = quad1[2];
let value4 = quad1[3];
let value5 = quad2[0];
let term0 = vec4(value1, value2, value3, value4);
let term1 = vec4(value0, value1, value2, value3) + vec4(value2, value3, value4, value5);
sum0_3 = sum0_3 + term0 * params.weights[(0 + 0) / 4][(0 + 0) % 4] + term1 * params.weights[(0 + 1) / 4][(0 + 1) % 4];
sum0_2 = sum0_2 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
}
{
let quad0 = input4[here + 0 * deep + 4 * down + -1];
let quad1 = input4[here + 0 * deep + 4 * down];
let quad2 = input4[here + 0 * deep + 4 * down + 1];
let value0 = quad0[3];
let value1 = quad1[0];
let value2 = quad1[1];
let value3 = quad1[2];
let value4 = quad1[3];
let value5 = quad2[0];
let term0 = vec4(value1, value2, value3, value4);
let term1 = vec4(value0, value1, value2, value3) + vec4(value2, value3, value4, value5);
sum0_3 = sum0_3 + term0 * params.weights[(2 + 0) / 4][(2 + 0) % 4] + term1 * params.weights[(2 + 1) / 4][(2 + 1) % 4];
}
output4[here + 0 * deep + 0 * down] = sum0_0;
output4[here + 0 * deep + 1 * down] = sum0_1;
output4[here + 0 * deep + 2 * down] = sum0_2;
output4[here + 0 * deep + 3 * down] = sum0_3;
}
fn sum_row(at: vec3i, row: i32, number: u32) -> vec4f {
let left = source(X, at.x - 1);
let right = source(X, min(at.x + 4, params.grid.size.x));
let is_past = at.x + vec4(0, 1, 2, 3) >= vec4(params.grid.size.x);
let value0 = tap(row, left); let value5 = tap(row, right);
let own = select(aligned_taps(row, at.x), vec4(value5), is_past);
let value1 = own[0];
let value2 = own[1];
let value3 = own[2];
let value4 = own[3];
let term0 = vec4(value1, value2, value3, value4);
let term1 = vec4(value0, value1, value2, value3) + vec4(value2, value3, value4, value5);
return term0 * params.weights[(number * 2 + 0) / 4][(number * 2 + 0) % 4] + term1 * params.weights[(number * 2 + 1) / 4][(number * 2 + 1) % 4];
}
