// Each script only asks the program, by the request in completion.h, so a saved copy never goes stale.

#include <array>

#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/outputs.h"
#include "core/suggest.h"

namespace backsweep::cli {
namespace {

constexpr std::string_view kBashScript = R"script(_backsweep() {
  # Bash also splits words at = and :, so pieces with no space between them are joined again.
  local rest=${COMP_LINE:0:COMP_POINT} words=() piece files line
  rest=${rest#*"${COMP_WORDS[0]}"}
  for piece in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $rest == [[:space:]]* ]]; then words+=("$piece"); else words[-1]+=$piece; fi
    rest=${rest#*"$piece"}
  done
  if [[ $rest == [[:space:]]* ]]; then words+=("${rest#"${rest%%[![:space:]]*}"}"); else words[-1]+=$rest; fi

  # Bash replaces only $2, the last piece, which leaves out a quote that is still open.
  words[-1]=${words[-1]#[\'\"]}
  local kept=${words[-1]%"$2"}
  COMPREPLY=()
  {
    read -r files
    while IFS=$'\t' read -r line _; do COMPREPLY+=("${line#"$kept"}"); done
  } < <("${1/#\~/$HOME}" __complete "${words[@]}" 2>/dev/null)
  if [[ $files == files ]]; then
    compopt -o filenames
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
  fi
}
complete -F _backsweep backsweep
)script";

constexpr std::string_view kZshScript = R"script(#compdef backsweep
_backsweep() {
  local -a lines=("${(@f)$(${~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  local -a described=("${(@)${(@)${(@)lines[2,-1]//:/\\:}%$'\t'}/$'\t'/:}")
  local result=1
  _describe backsweep described && result=0
  if [[ $lines[1] == files ]]; then
    compset -P '*='
    _files && result=0
  fi
  return result
}
# The first case is that of a file in $fpath.
if [[ $funcstack[1] == _backsweep ]]; then _backsweep; else compdef _backsweep backsweep; fi
)script";

constexpr std::string_view kFishScript = R"script(function __backsweep_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor | string trim --left --chars \'\")
    set -l program (string replace --regex '^~' $HOME -- $words[1])
    type --query $program; and $program __complete $words[2..] "$typed"
end
complete --command backsweep --no-files --arguments '(__backsweep_complete)[2..]'
complete --command backsweep --force-files --condition 'contains files (__backsweep_complete)[1]'
)script";

void write_to_standard_output(std::string_view text) {
  const Arguments none;
  Outputs outputs(none);
  outputs.open("--output")(text);
  outputs.commit();
}

}  // namespace

void completion_command(const Arguments& arguments) {
  const std::vector<std::string> shells{"bash", "zsh", "fish"};
  constexpr std::array kScripts{kBashScript, kZshScript, kFishScript};
  write_to_standard_output(kScripts.at(find_name(arguments.text("SHELL"), shells, "completion", "shell")));
}

void answer_completion(std::span<const std::string_view> words) { write_to_standard_output(complete(words)); }

}  // namespace backsweep::cli
