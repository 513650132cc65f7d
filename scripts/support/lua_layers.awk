# Reports each require in scripts/graze that runs against the layers: util/, then the library, then
# the command's folders runner/, sweep/, clash/ and cli/. Each uses only itself and those before.

BEGIN {
  count = split("util library runner sweep clash cli", layers)
  for (i = 1; i <= count; i++) {
    rank[layers[i]] = i
  }
}

function layer_of(folder) {
  return folder in rank ? folder : folder == "system" ? "util" : "library"
}

FILENAME ~ /^scripts\/graze\// && !/^[ \t]*--/ {
  split(FILENAME, folders, "/")
  for (rest = $0; match(rest, /require[ (,]+"graze(\.[a-z_]+|")/); rest = substr(rest, end)) {
    end = RSTART + RLENGTH
    split(substr(rest, RSTART, RLENGTH), name, ".")
    user = layer_of(folders[3])
    used = layer_of(name[2])
    if (rank[used] > rank[user]) {
      printf "%s:%d: %s code may not require %s code, which is built on it\n", FILENAME, FNR, user, used
      failed = 1
    }
  }
}

END {
  exit failed
}
