// The two things that `spikehelm model` does.
#pragma once

#include <string_view>

#include "engine/base/arguments/options.h"

namespace spikehelm::cli {

int export_model(Words words);
int fetch_model(Words words);

constexpr std::string_view kMultiAreaNotice =
    "The multi-area model's data come from github.com/INM-6/multi-area-model. They are the work of Schmidt,\n"
    "Bakker, Hilgetag, Diesmann and van Albada (2018), Schuecker et al. (2017) and the studies they cite.\n"
    "Their licence is CC BY-NC-SA 4.0: https://creativecommons.org/licenses/by-nc-sa/4.0/\n"
    "It requires credit to the authors, forbids commercial use, and passes on to what is derived from "
    "them.\n";

}  // namespace spikehelm::cli
