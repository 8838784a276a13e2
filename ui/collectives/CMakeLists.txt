spikehelm_workspace(Collectives ORDER 40 CLASS CollectivesWorkspace HEADER collectives_workspace.h
  SOURCES collectives_workspace.cpp comparison.cpp cost_page.cpp cost_plots.cpp experiments.cpp logbook.cpp
          magnify.cpp parts.cpp problem_form.cpp round_figure.cpp round_painting.cpp round_view.cpp
          rounds_page.cpp lessons/exchange_lesson.cpp lessons/lesson_page.cpp lessons/lessons.cpp)
