title: Few Labels
author: the Few Labels contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, build, src, tests, README.md]

# book/_tools/extension.py executes the chapters, with papermill.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [dollarmath, amsmath]

launch_buttons:
  colab_url: ""
  binderhub_url: ""

sphinx:
  extra_extensions: [sphinx-mathjax-offline]
  local_extensions:
    book._tools.extension: .
  recursive_update: true
  config:
    html_title: Few Labels
    html_static_path: [book/_static]
    templates_path: [book/_templates]
    html_css_files: [book.css, chapters.css, print.css]
    html_js_files: [[book.js, {defer: defer}]]
    # Otherwise the Tab key stops at every formula.
    mathjax3_config: {options: {menuOptions: {settings: {inTabOrder: false}}}}
    html_use_index: false
    html_copy_source: false
    html_context: {default_mode: auto}
    html_theme_options: {use_download_button: false}
    myst_heading_anchors: 3
    myst_dmath_double_inline: true
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
