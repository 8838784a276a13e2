#compdef spikehelm
# Zsh completion for spikehelm. The program itself says what may come next.

local -a offers
offers=(${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
compadd -S '' -- ${(M)offers:#*=}
compadd -- ${offers:#(*=|:files)}
if (( ${offers[(Ie):files]} )); then
  compset -P '--*='
  _files
fi
(( compstate[nmatches] > 0 ))
