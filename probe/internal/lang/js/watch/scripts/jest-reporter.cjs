// The reporter of a warm jest, which reports nothing. jest's own has a timer that would count as work for ever.
"use strict";

module.exports = class {};
