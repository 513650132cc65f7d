return { file = "model.dae", read = require "support.models" }
