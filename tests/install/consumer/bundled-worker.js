import * as gpublur from "gpublur";
import { blur } from "./blur.js";

self.onmessage = ({ data }) => blur(gpublur, data).then(postMessage, reportError);
