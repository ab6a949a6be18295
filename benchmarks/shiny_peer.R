# The peer of benchmarks/clicks.py: the same four panels in Shiny. Arguments: file, port, first predictors.
suppressMessages(library(shiny))
arguments <- commandArgs(TRUE)
cases <- data.table::fread(arguments[1], data.table = FALSE)
candidates <- setdiff(names(cases), "y")
drawn <- sort(sample(nrow(cases), min(nrow(cases), 5000)))

page <- fluidPage(fluidRow(
  column(2, checkboxGroupInput("terms", "Predictors", candidates, head(candidates, as.integer(arguments[3])))),
  column(5, tableOutput("coefficients"), plotOutput("residuals", height = 330)),
  column(5, plotOutput("matrix", height = 330), plotOutput("leverage", height = 330))
))

serve <- function(input, output) {
  fit <- reactive(lm(reformulate(input$terms, "y"), cases))
  influence <- reactive(lm.influence(fit(), do.coef = FALSE))
  output$coefficients <- renderTable(rownames = TRUE, {
    cbind(coef(summary(fit())), confint(fit()), VIF = c(NA, car::vif(fit())))
  })
  output$matrix <- renderPlot(pairs(cases[drawn, c("y", input$terms)], upper.panel = NULL))
  output$residuals <- renderPlot({
    plot(fit()$fitted.values[drawn], rstudent(fit(), influence())[drawn], xlab = "Predicted", ylab = "Studentized")
    abline(h = c(-2, 0, 2))
  })
  output$leverage <- renderPlot({
    hist(influence()$hat, main = NULL, xlab = "Leverage")
    abline(v = 2:3 * fit()$rank / nrow(cases))
  })
}

runApp(shinyApp(page, serve), host = "127.0.0.1", port = as.integer(arguments[2]))
