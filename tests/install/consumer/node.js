import * as gpublur from "gpublur";
import { blur } from "./blur.js";

console.log(JSON.stringify(await blur(gpublur, "auto")));
