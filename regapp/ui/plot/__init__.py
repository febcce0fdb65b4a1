"""The canvas, and the drawing that it shares with the other plots and with exported figures."""
