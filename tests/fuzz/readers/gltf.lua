return { file = "model.gltf", read = require "support.models" }
