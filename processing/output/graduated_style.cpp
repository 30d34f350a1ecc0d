#include "processing/output/graduated_style.h"

#include <qgsexpression.h>

#include <QDomDocument>
#include <QLocale>
#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "processing/output/layer_loading.h"

namespace wayfield {
namespace {

/// Light to dark, as in estimate_surface.qml.
constexpr std::array kClassColors{"247,250,196,255", "176,222,170,255", "92,186,183,255",
                                  "52,128,178,255", "44,62,140,255"};

struct ValueClass {
  double lower;  ///< Exclusive.
  double upper;
  QString label;
  QString color;
};

/// Formats `breaks` with the fewest significant digits, from three on, that keep them distinct.
QStringList format_breaks(const std::vector<double>& breaks) {
  constexpr int kMaxDigitCount = 17;
  QStringList labels;
  for (int digit_count = 3; digit_count <= kMaxDigitCount; ++digit_count) {
    labels.clear();
    for (const double value : breaks) {
      const bool has_decimals = std::abs(value) < std::pow(10, digit_count - 1);
      labels << (has_decimals ? QString::number(value, 'g', digit_count)
                              : QString::number(value, 'f', 0));
    }
    if (std::ranges::adjacent_find(labels) == labels.end()) break;
  }
  return labels;
}

/// Returns quantile classes, each of which contains at least one of `values`.
std::vector<ValueClass> classify_values(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  // Values that differ only by rounding share a class, and the Shapefile format rounds too.
  const auto get_margin = [](double value) { return 1e-15 + 1e-12 * std::abs(value); };
  std::vector<double> breaks{values.front()};
  for (std::size_t i = 1; i < kClassColors.size(); ++i) {
    const auto above =
        std::ranges::upper_bound(values, values[(i * values.size() - 1) / kClassColors.size()]);
    if (above == values.end() || *above - above[-1] <= 4 * get_margin(*above)) continue;
    const double middle = (above[-1] + *above) / 2;
    if (middle > breaks.back()) breaks.push_back(middle);
  }
  if (values.back() - breaks.back() > get_margin(values.back())) breaks.push_back(values.back());
  const QStringList labels = format_breaks(breaks);

  std::vector<ValueClass> classes;
  const int class_count = static_cast<int>(breaks.size()) - 1;
  const int max_color_index = static_cast<int>(kClassColors.size()) - 1;
  classes.reserve(breaks.size());
  for (int i = 0; i < class_count; ++i) {
    classes.push_back({breaks[i], breaks[i + 1], labels[i] + " – " + labels[i + 1],
                       kClassColors[i * max_color_index / std::max(1, class_count - 1)]});
  }
  if (classes.empty()) classes.push_back({0, 0, labels[0], kClassColors[max_color_index / 2]});
  classes.front().lower = values.front() - get_margin(values.front());
  classes.back().upper = values.back() + get_margin(values.back());
  return classes;
}

QString format_bound(double bound) {
  return QString::number(bound, 'g', QLocale::FloatingPointShortest);
}

/// Edits the renderer of a QML document.
class RendererEditor {
 public:
  RendererEditor(const QString& style_name, const QString& renderer_type) {
    document_.setContent(read_style_qml(style_name));
    renderer_ = document_.documentElement().firstChildElement("renderer-v2");
    renderer_.setAttribute("type", renderer_type);
    symbols_ = renderer_.firstChildElement("symbols");
    base_symbol_ = symbols_.removeChild(symbols_.firstChildElement()).toElement();
  }

  [[nodiscard]] QDomElement& renderer() { return renderer_; }
  [[nodiscard]] QString to_qml() const { return document_.toString(); }

  QDomElement append_element(QDomElement& parent, const char* tag,
                             std::initializer_list<std::pair<const char*, QString>> attributes) {
    QDomElement element = parent.appendChild(document_.createElement(tag)).toElement();
    for (const auto& [name, value] : attributes) element.setAttribute(name, value);
    return element;
  }

  /// Adds a copy of the style's symbol with the fill `color`, and returns its name.
  QString add_symbol(const QString& color) {
    QString name = QString::number(symbol_count_++);
    QDomElement symbol = symbols_.appendChild(base_symbol_.cloneNode()).toElement();
    symbol.setAttribute("name", name);
    const QDomNodeList options = symbol.elementsByTagName("Option");
    for (int i = 0; i < options.size(); ++i) {
      QDomElement option = options.at(i).toElement();
      if (option.attribute("name") == "color") option.setAttribute("value", color);
    }
    return name;
  }

 private:
  QDomDocument document_;
  QDomElement renderer_;
  QDomElement symbols_;
  QDomElement base_symbol_;
  int symbol_count_ = 0;
};

}  // namespace

QString make_graduated_style(const QString& style_name, const QString& value_field,
                             std::vector<double> values) {
  if (values.empty()) return read_style_qml(style_name);
  RendererEditor editor(style_name, "graduatedSymbol");
  editor.renderer().setAttribute("attr", value_field);
  QDomElement ranges = editor.append_element(editor.renderer(), "ranges", {});
  for (const ValueClass& value_class : classify_values(std::move(values))) {
    editor.append_element(ranges, "range",
                          {{"lower", format_bound(value_class.lower)},
                           {"upper", format_bound(value_class.upper)},
                           {"label", value_class.label},
                           {"symbol", editor.add_symbol(value_class.color)},
                           {"render", "true"}});
  }
  return editor.to_qml();
}

QString make_graduated_style(const QString& style_name, const QString& value_field,
                             const QString& name_field, std::vector<StyledVariable> variables) {
  if (variables.size() == 1) {
    return make_graduated_style(style_name, value_field, std::move(variables[0].values));
  }
  RendererEditor editor(style_name, "RuleRenderer");
  QDomElement rules = editor.append_element(editor.renderer(), "rules", {});
  for (auto& [name, values] : variables) {
    if (values.empty()) continue;
    QDomElement group = editor.append_element(
        rules, "rule",
        {{"label", name},
         {"filter", QgsExpression::createFieldEqualityExpression(name_field, name)},
         {"checkstate", rules.hasChildNodes() ? "0" : "1"}});
    for (const ValueClass& value_class : classify_values(std::move(values))) {
      const QString filter =
          QString("%1 > %2 AND %1 <= %3")
              .arg(QgsExpression::quotedColumnRef(value_field), format_bound(value_class.lower),
                   format_bound(value_class.upper));
      editor.append_element(group, "rule",
                            {{"label", value_class.label},
                             {"filter", filter},
                             {"symbol", editor.add_symbol(value_class.color)}});
    }
  }
  return editor.to_qml();
}

}  // namespace wayfield
