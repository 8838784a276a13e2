# shellcheck shell=bash
# The results of scripts/gpu-check: its rows, and the files that hold them.

rows=() heading=() closing=()
failures=0 not_run=0

say() { echo "spikehelm: $*" >&2; }

# open_results DIR
open_results() {
  results=$1
  mkdir -p "$results" && rm -f "$results"/{table.txt,table.tsv} && : >"$results/log.txt" && : >"$results/reports.jsonl"
}

# row CHECK WHERE MEASURED AIM RESULT. With one result of FAILED or NOT RUN, the check does not pass.
row() {
  local cells=("${@//[$'\t\r\n']/ }")
  rows+=("$(IFS=$'\t' && echo "${cells[*]}")")
  [[ $5 != FAILED ]] || failures=$((failures + 1))
  [[ $5 != "NOT RUN" ]] || not_run=$((not_run + 1))
  say "[$SECONDS s] $1${2:+, $2}: $3${5:+ ($5)}"
}

# figure EXPRESSION prints it to three digits, and to no fewer than its whole ones.
figure() { awk "BEGIN { x = $1; printf(x >= 100 ? \"%.0f\" : \"%.3g\", x) }"; }

holds() { awk "BEGIN { exit !($1) }"; }

median() { printf '%s\n' "$@" | sort -g | awk -v middle=$((($# + 1) / 2)) 'NR == middle'; }

# A long cell is a reason, and overflows instead of widening its column.
align_columns() {
  awk -F '\t' '
    { for (i = 1; i <= NF; i++) { cell[NR, i] = $i; if (length($i) > width[i] && length($i) <= 56) width[i] = length($i) } }
    END {
      for (r = 1; r <= NR; r++) {
        line = ""
        for (i = 1; i <= 5; i++) line = line sprintf("%-" width[i] "s  ", cell[r, i])
        sub(/ +$/, "", line)
        print line
      }
    }' "$1"
}

# close_results WORDS prints the table, with these words if the check passed, and returns the check's exit status.
close_results() {
  local verdict=$1 code=0
  ((not_run == 0)) || verdict="INCOMPLETE: $not_run of ${#rows[@]} rows could not run" code=3
  ((failures == 0)) || verdict="FAILED in $failures of ${#rows[@]} rows" code=1
  printf '%s\n' $'Check\tOn\tMeasured\tAim\tResult' "${rows[@]}" >"$results/table.tsv"
  {
    printf '%s\n' "${heading[@]}" ""
    align_columns "$results/table.tsv"
    printf '%s\n' "" "${closing[@]}" "$verdict, after $SECONDS s. The results and the log are in $results"
  } | tee "$results/table.txt"
  return "$code"
}
