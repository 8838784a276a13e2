# shellcheck shell=bash
# Bash completion for spikehelm. The program itself says what may come next.

_spikehelm() {
  # Bash breaks words at = and :, so they are joined again, and only the last piece is replaced.
  local i words=() word glue='' offer piece=$2 program=${1/#\~\//$HOME/}
  for ((i = 1; i <= COMP_CWORD; ++i)); do
    word=${COMP_WORDS[i]}
    if ((${#words[@]} > 0)) && [[ $word == [=:] || -n $glue ]]; then words[-1]+=$word; else words+=("$word"); fi
    glue=
    [[ $word != [=:] ]] || glue=yes
  done
  word=${words[-1]#[\"\']}
  words[-1]=$word
  local kept=${word%"$piece"}

  COMPREPLY=()
  while IFS= read -r offer; do
    if [[ $offer == :files ]]; then
      compopt -o filenames 2>/dev/null
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$piece")
    else
      COMPREPLY+=("${offer#"$kept"}")
    fi
  done < <("$program" --complete "${words[@]}" 2>/dev/null)
  [[ ${#COMPREPLY[@]} != 1 || ${COMPREPLY[0]} != *= ]] || compopt -o nospace 2>/dev/null
  return 0
}

complete -F _spikehelm spikehelm
