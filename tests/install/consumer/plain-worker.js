// Import maps do not reach workers, so without a bundler the library is named by its path.

import { blur } from "./blur.js";
import * as gpublur from "./node_modules/gpublur/gpublur.js";

self.onmessage = ({ data }) => blur(gpublur, data).then(postMessage, reportError);
