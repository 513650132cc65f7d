# Reports each #include that runs against the layers, in C files named from the project's top folder.
# A folder of runtime/ uses only itself, those before it, and the public headers.

BEGIN {
  count = split("base geometry mesh grid motion deform tree query contact world robot model viewer lua cli", layers)
  for (i = 1; i <= count; i++) {
    rank[layers[i]] = i
  }
  # The folders that may include each library.
  users["^(lua|lauxlib|lualib)\\.h$"] = "lua cli"
  users["^(SDL|cglm/|epoxy/|GL/|EGL/)"] = "viewer"
  users["^assimp/"] = "model"
  users["^gmp\\.h$"] = "geometry"
  users["^(.*intrin|arm_neon)\\.h$"] = "base"
}

function report(reason) {
  printf "%s:%d: %s\n", FILENAME, FNR, reason
  failed = 1
}

FNR == 1 {
  split(FILENAME, folders, "/")
  layer = folders[1] == "include" ? "include" : folders[2]
  if (layer != "include" && !(layer in rank)) {
    report("runtime/" layer " is not a layer; see scripts/support/layers.awk")
  }
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
  split($0, quoted, /["<>]/)
  header = quoted[2]
  split(header, parts, "/")
  if (header ~ /(^|\/)\.\.\//) {
    report("name " header " from runtime/ or include/, without ..")
  } else if (parts[1] in rank && (!(layer in rank) || rank[parts[1]] > rank[layer])) {
    report(layer "/ may not use " parts[1] "/, which is built on it")
  } else if (header ~ /^world\/step\// && FILENAME !~ /^runtime\/world\/step\//) {
    report("only world/step may use " header ": the state knows nothing of the step")
  }
  for (library in users) {
    if (header ~ library && !index(" " users[library] " ", " " layer " ")) {
      report(header " belongs in these folders alone: " users[library])
    }
  }
}

END {
  exit failed
}
