from gowerlab.dashboard import show

show.title("variants", "")
